"""How the benchmarks take times."""

from time import process_time


def in_turn(jobs, rounds=5, clock=process_time):
    """The best time of each job, after a first round that compiles.

    They take turns, so that a busy spell of the machine does not fall on one side of a ratio.
    """
    times = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, taken in zip(jobs, times, strict=True):
            start = clock()
            job()
            taken.append(clock() - start)
    return [min(taken[1:]) for taken in times]


def seconds(job, repeats=5):
    """The best CPU time of one job."""
    return in_turn([job], repeats)[0]


def once(job, *arguments):
    """The outcome of a single call, and its CPU time."""
    start = process_time()
    return job(*arguments), process_time() - start
