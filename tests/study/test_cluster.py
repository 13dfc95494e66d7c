import importlib
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import socialddm
from socialddm import InputError
from socialddm.core.workers import map_tasks, progress
from tests.toy import Toy, assert_same

distributed = pytest.importorskip("distributed")

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_pictures")]

ROOT = Path(__file__).parents[2]
TOY = {"kind": Toy, "runs": 100, "sweep": {"extra": [None, 1.5]}}


def local_cluster(processes):
    """A scheduler and its worker processes, on loopback and without a dashboard."""
    return distributed.LocalCluster(
        n_workers=processes,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def test_a_cluster_gives_the_result_of_one_worker_or_two(client, tmp_path):
    alone = socialddm.run(TOY, workers=1)
    assert_same(socialddm.run(TOY, workers=2), alone)
    assert_same(socialddm.run(TOY, workers=client), alone)
    assert_same(socialddm.run(TOY, workers=client.scheduler.address, out=tmp_path), alone)
    assert os.getpid() not in set(map_tasks(lambda _: os.getpid(), range(8), client, ""))


def test_code_that_workers_cannot_import_travels_to_them(client, tmp_path, monkeypatch):
    (tmp_path / "only_here.py").write_text("POWER = 3\ndef cube(x):\n    return x**POWER\n")
    monkeypatch.syspath_prepend(tmp_path)
    scenario = TOY | {"transform": importlib.import_module("only_here").cube}
    assert not any(client.run(lambda: bool(importlib.util.find_spec("only_here"))).values())
    assert_same(socialddm.run(scenario, workers=client), socialddm.run(scenario))


def test_a_workers_message_reaches_the_user(client):
    def refuse(task):
        raise InputError("Not this one.")

    with pytest.raises(InputError, match="Not this one"):
        list(map_tasks(refuse, [1], client, ""))


def test_killing_a_worker_part_way_changes_nothing(client, tmp_path):
    scenario = TOY | {"pause": 0.05}
    victims = list(client.run(os.getpid).values())

    def kill(label, done, total):
        if done in (5, 15):  # in turn, so that one of them held the scenario
            os.kill(victims.pop(), signal.SIGKILL)

    token = progress.set(kill)
    try:
        result = socialddm.run(scenario, workers=client, out=tmp_path)
    finally:
        progress.reset(token)
    assert not victims
    assert_same(result, socialddm.run(scenario, workers=1))


def test_an_address_where_nothing_listens_is_named(monkeypatch):
    monkeypatch.setattr("socialddm.core.cluster._CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at '{address}'"):
            socialddm.run(TOY, workers=address)


PARTS = """
from socialddm.rules import Bias, bias

@bias(restlessness=Bias())
def restless(p, arm, me):
    return -p.restlessness * arm.chosen
"""


def test_the_command_sends_a_users_parts_to_the_cluster(client, tmp_path):
    (tmp_path / "parts.py").write_text(PARTS)
    keys = ["agents.model=td+choice_feedback+reward_feedback+restless", "agents.restlessness=9"]
    line = [sys.executable, "-m", "socialddm", "run", "perils_of_feedback"]
    line += [*(f"--set={key}" for key in keys), f"--parts={tmp_path / 'parts.py'}"]
    for name, where in [
        ("here", "--workers=1"),
        ("there", f"--cluster={client.scheduler.address}"),
    ]:
        subprocess.run([*line, where, f"--out={tmp_path / name}"], check=True, cwd=ROOT)
    there = socialddm.load(tmp_path / "there")
    assert_same(there, socialddm.load(tmp_path / "here"))
    choices = there.trials.choice.cat.codes.to_numpy().reshape(-1, 150)
    assert (choices[:, 1:] != choices[:, :-1]).mean() > 0.95


def test_groups_come_out_the_same_on_any_workers(client):
    keys = {"groups": 9000, "trials": 50, "network": {"kind": "ring", "size": 5}, "sweep": {}}
    one, two, far = (socialddm.run("perils_of_feedback", workers=w, **keys) for w in (1, 2, client))
    assert_same(two, one)
    assert_same(far, one)


def test_a_lost_scheduler_ends_in_a_message_and_the_run_resumes(tmp_path):
    scenario = TOY | {"pause": 0.02}
    with local_cluster(1) as cluster:

        def stop(label, done, total):
            if done == 3:
                cluster.close()

        token = progress.set(stop)
        with pytest.raises(InputError, match="scheduler was lost"):
            socialddm.run(scenario, workers=cluster.scheduler_address, out=tmp_path)
        progress.reset(token)
    assert_same(socialddm.run(scenario, out=tmp_path, resume=True), socialddm.run(scenario))
