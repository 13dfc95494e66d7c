"""How every benchmark takes a time."""

from time import process_time


def seconds(job, repeats=5):
    """The best CPU time of a few, after a first run that compiles."""
    job()
    times = []
    for _ in range(repeats):
        start = process_time()
        job()
        times.append(process_time() - start)
    return min(times)
