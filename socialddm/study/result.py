"""What a run returns."""

import pandas as pd

from socialddm.core.errors import unknown
from socialddm.study.scenario import Scenario
from socialddm.study.tables import stacked
from socialddm.study.tasks import Part


class Result:
    """A scenario's tables, as attributes. Large ones, such as `trials`, are built on first use."""

    def __init__(
        self, scenario: Scenario, small: dict[str, pd.DataFrame], large: dict[str, list[Part]]
    ) -> None:
        self.name = scenario.name
        self.conditions = scenario.conditions
        self._built = dict(small)
        self._large = large
        self.tables = (*small, *large)

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in vars(self).get("tables", ()):
            raise AttributeError(str(unknown("table", name, vars(self).get("tables", ()))))
        if name not in self._built:
            self._built[name] = stacked([part() for part in self._large[name]])
        return self._built[name]
