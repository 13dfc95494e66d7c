"""Memory and speed of large runs, and the time that the command takes."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial

from stopwatch import in_turn

import socialddm
from socialddm.study.shipped import shipped

SCENARIO = "perils_of_feedback"


def command(*arguments: str, **environment: str) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes of `socialddm`."""
    with tempfile.TemporaryDirectory() as out:
        start = time.perf_counter()
        line = [sys.executable, "-m", "socialddm", *arguments, "--out", out]
        process = subprocess.Popen(line, stdout=subprocess.DEVNULL, env=os.environ | environment)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if process.returncode:
        raise SystemExit(f"{line} failed.")
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return seconds, usage.ru_utime + usage.ru_stime, megabytes


def memory() -> None:
    command("run", SCENARIO)  # compiles
    for groups, record in [(1_000_000, "agents"), (10_000, "trials"), (100_000, "trials")]:
        keys = ["feedback=both", f"groups={groups}", f"record={record}"]
        seconds, cpu, peak = command(
            "run", SCENARIO, *(f"--set={key}" for key in keys), "--workers=2"
        )
        print(f"{groups:,} groups, {record}: {peak:.0f} MB, {seconds:.1f} s, {cpu:.1f} s of CPU")


def speed() -> None:
    run = partial(socialddm.run, SCENARIO, feedback="both", groups=200_000, record="agents")
    kind = run(workers=1).conditions[0].kind
    units, size = range(kind.units), kind.batch_size

    def bare() -> None:
        for start in units[::size]:
            kind.simulate(units[start : start + size], "ensemble")

    alone, whole = in_turn([bare, partial(run, workers=1)])
    print(f"socialddm.run takes {whole / alone:.2f} times the CPU of its batches alone")
    one, two = in_turn([partial(run, workers=n) for n in (1, 2)], clock=time.perf_counter)
    print(f"Two cores are {one / two:.2f} times as fast as one ({one:.2f} s and {two:.2f} s)")


def scenarios() -> None:
    for name in shipped():
        seconds, cpu, _ = min(command("run", name) for _ in range(2))
        print(f"{name}: {seconds:.1f} s, {cpu:.1f} s of CPU")


def first_time() -> None:
    for name in (SCENARIO, "diffusion_in_groups", "scent_wide_threshold"):
        with tempfile.TemporaryDirectory() as empty:
            seconds, cpu, _ = command("run", name, NUMBA_CACHE_DIR=empty)
        print(f"{name}, the very first time: {seconds:.1f} s, {cpu:.1f} s of CPU")


def fits() -> None:
    models = ["--model=td", "--model=td+choice_feedback+reward_feedback", "--workers=1"]
    for groups in (4, 23, 200):
        with tempfile.TemporaryDirectory() as folder:
            file = f"{folder}/data.csv"
            socialddm.run(SCENARIO, groups=groups, feedback="both").trials.to_csv(file, index=False)
            goes = [command("fit", file, *models) for _ in range(2 if groups == 4 else 1)]
        print(f"socialddm fit, {5 * groups:,} people: {goes[-1][0]:.1f} s")


def main() -> None:
    # A child's peak includes its parent's at the fork, so memory is measured first.
    for measure in (memory, speed, scenarios, first_time, fits):
        if measure.__name__ in sys.argv[1:] or not sys.argv[1:]:
            measure()


if __name__ == "__main__":
    main()
