"""The group ensemble and our Mesa model, against idiomatic Mesa and hand-written NumPy."""

import math
import runpy
from collections import deque
from pathlib import Path

import mesa
import networkx as nx
import numpy as np
from mesa.discrete_space import FixedAgent, Network
from stopwatch import in_turn, seconds

import socialddm
from socialddm.bandit import GroupBandit
from socialddm.bandit.ensemble import simulate

BASELINE = Path(__file__).parents[2] / "shared" / "baselines" / "numpy_group.py"
AGENT = {"model": "td+choice_feedback", "initial_value": 0.5, "learning_rate": 0.9}
AGENT |= {"inverse_temperature": 3.4, "choice_bias": 0.05}
STEPS = 5 * 150  # in a group
GROUPS, MESA_GROUPS = 20_000, 20


class PlainAgent(FixedAgent):
    """The same agent, as a Mesa user would write it for this one model."""

    def __init__(self, model, cell):
        super().__init__(model)
        self.cell, self.values = cell, [0.5, 0.5]
        self.window = deque(self.random.sample([0, 1] * 10, 20), maxlen=20)
        self.choice = self.reward = self.allocation = None

    def decide(self):
        seen = [other.choice for other in self.cell.neighborhood.agents]
        lead = seen.count(1) - seen.count(0)
        drive = self.values[1] - self.values[0] + 0.05 * ((lead > 0) - (lead < 0))
        self.next_choice = int(self.random.random() < 1 / (1 + math.exp(-3.4 * drive)))

    def act(self):
        self.choice = self.next_choice
        self.window.append(self.choice)
        self.allocation = sum(self.window) / 20
        centre = 0.4 if self.choice else 0.6
        self.reward = (math.exp(-((self.allocation - centre) ** 2) / 0.08) + 0.3) / 1.3
        self.values[self.choice] += 0.9 * (self.reward - self.values[self.choice])


class PlainGroup(mesa.Model):
    def __init__(self, rng=None):
        super().__init__(rng=rng)
        self.grid = Network(nx.complete_graph(5), random=self.random)
        for cell in self.grid.all_cells:
            PlainAgent(self, cell)
        names = {name: name for name in ("choice", "reward", "allocation")}
        self.datacollector = mesa.DataCollector(
            {"mean_reward": lambda model: sum(a.reward for a in model.agents) / 5}, names
        )

    def step(self):
        self.agents.do("decide")
        self.agents.do("act")
        self.datacollector.collect(self)


def in_mesa(model, parameters):
    mesa.batch_run(
        model, parameters, iterations=MESA_GROUPS, max_steps=150, data_collection_period=1,
        display_progress=False,
    )  # fmt: skip


def run(groups, **keys):
    return socialddm.run({"groups": groups, "agents": [AGENT]} | keys, workers=1)


def show(label, time, **peers):
    ratios = "".join(f"  {peer / time:7.2f}× {name}" for name, peer in peers.items())
    print(f"{label:44}{time * 1e9:9.1f} ns an agent-step{ratios}")


def main():
    kind = run(1).conditions[0].kind
    batches = np.array_split(np.arange(GROUPS), GROUPS // kind.batch_size)
    jobs = {"idiomatic Mesa": (MESA_GROUPS, lambda: in_mesa(PlainGroup, {}))}
    if BASELINE.exists():
        numpy_group = runpy.run_path(str(BASELINE))["simulate"]
        seeds = range(GROUPS // 2000)  # its own batch size, at which it is fastest
        jobs["NumPy"] = GROUPS, lambda: [numpy_group(2000, seed) for seed in seeds]
    peers = list(jobs)
    jobs |= {
        "socialddm.run": (GROUPS, lambda: run(GROUPS)),
        'record = "agents"': (GROUPS, lambda: run(GROUPS, record="agents")),
        "Its simulation, without the measures": (
            GROUPS,
            lambda: [simulate(kind, batch) for batch in batches],
        ),
        "GroupBandit": (MESA_GROUPS, lambda: in_mesa(GroupBandit, AGENT)),
    }
    groups, work = zip(*jobs.values(), strict=True)
    times = dict(zip(jobs, np.divide(in_turn(work, 20), groups) / STEPS, strict=True))
    for label, time in times.items():
        show(label, time, **{peer: times[peer] for peer in peers})

    with_table = seconds(lambda: run(GROUPS).trials, 3) / (GROUPS * STEPS)
    show("The trial table, apart", with_table - times["socialddm.run"])
    for size in (1000, 10_000, 100_000):
        network = {"kind": "small-world", "size": size, "neighbours": 4}
        time = seconds(lambda network=network: run(1, network=network), 2)
        show(f"One small world of {size:,}, graph included", time / (size * 150))


if __name__ == "__main__":
    main()
