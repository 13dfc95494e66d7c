"""What the Mesa models of foraging share."""

from socialddm.core.mesa_support import ScenarioModel


class ForagingModel(ScenarioModel):
    """A model whose steps are ticks of time."""

    tick = 0  # steps taken

    def end_step(self, last: int, *, active: bool = True) -> None:
        """Count the step, collect its data, and stop after the last or when nobody is active."""
        self.tick += 1
        self.datacollector.collect(self)
        if self.tick >= last or not active:
            self.stop()
