"""CPU time for the app to take a step and draw it, at the end of a run, where it is greatest."""

from functools import partial
from statistics import median

from stopwatch import once

from socialddm.app import bandit, diffusion, foraging
from socialddm.app.drawing import picture
from socialddm.app.widgets import defaults


def milliseconds(work) -> float:
    work()
    return 1000 * median(once(work)[1] for _ in range(7))


def redraw(page, subject) -> None:
    if hasattr(subject, "step"):
        subject.step()
    page.describe(subject)
    picture(page.draw, subject)


def main() -> None:
    cases = [("Group bandit", bandit, bandit.build, bandit.CONTROLS)]
    cases += [(name, foraging, one.build, one.controls) for name, one in foraging.LESSONS.items()]
    cases += [("Diffusion", diffusion, dict, diffusion.CONTROLS)]
    for name, page, build, controls in cases:
        largest = {key: slider.max for key, slider in controls.items() if hasattr(slider, "max")}
        times = []
        for values in (defaults(controls), defaults(controls) | largest):
            subject = build(values)
            if page is not diffusion:
                settings = subject.settings
                for _ in range((settings.trials if page is bandit else settings.steps) - 8):
                    subject.step()
            times.append(milliseconds(partial(redraw, page, subject)))
        print(f"{name}: {times[0]:.0f} ms, and {times[1]:.0f} ms with every slider at its top")


if __name__ == "__main__":
    main()
