"""Many groups at once, compiled from the rules that the Mesa model calls."""

from typing import Any

import numpy as np

from socialddm.core.batch import Batch, Engine
from socialddm.core.compiled import kernel
from socialddm.core.draws import derive
from socialddm.foraging.coupled import measures
from socialddm.foraging.coupled.model import CoupledGroup
from socialddm.foraging.coupled.rules import RECORD, Terms, gather, hear, settle
from socialddm.foraging.coupled.settings import CoupledSettings


def simulate(settings: CoupledSettings, groups: range, engine: Engine) -> Batch:
    """The numbered groups, as a table of `agents`."""
    network, seats = settings.network, np.arange(settings.network.size + 1)
    records = np.zeros((len(groups), network.size), RECORD)
    for row, group in enumerate(groups):
        if engine == "mesa":
            records[row] = CoupledGroup(settings, group=group).finish().records()
            continue
        key = settings.unit_key(group)
        if row == 0 or network.varies:
            seen, seeing = network.sightlines(key).T.copy()
            starts = np.searchsorted(seeing, seats)
        _run(settings.terms, np.uint64(key), settings.steps, seen, starts, records[row])
    agents = measures.agent_table(settings, groups, records)
    return Batch({"agents": agents.copy}, measures.tallies(settings, agents))


@kernel
def _run(p: Terms, key: Any, steps: int, seen: Any, starts: Any, group: Any) -> None:
    waiting = size = len(group)
    for seat in range(size):
        group[seat].key = derive(key, seat)
    for _ in range(steps):
        for seat in range(size):
            if group[seat].side == 0:
                gather(p, group[seat], group, seen[starts[seat] : starts[seat + 1]])
        while True:
            before = waiting
            for seat in range(size):
                if group[seat].side == 0:
                    waiting -= settle(p, group[seat])
            if waiting == before:
                break
            for seat in range(size):
                if group[seat].side == 0:
                    hear(p, group[seat], group, seen[starts[seat] : starts[seat + 1]])
        if waiting == 0:
            return
