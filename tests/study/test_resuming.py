import errno
import random
import subprocess
import sys
import time
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import socialddm
from socialddm import InputError
from socialddm.core.workers import progress
from socialddm.study import room
from tests.toy import Toy, assert_same

pytestmark = pytest.mark.usefixtures("no_pictures")

KEYS = {"runs": 40, "sweep": {"extra": [None, 1.5]}}
TOY = {"kind": Toy, **KEYS}


def interrupted(scenario, out, after):
    def press_ctrl_c(label, done, total):
        if done > after:
            raise KeyboardInterrupt

    token = progress.set(press_ctrl_c)
    with pytest.raises(KeyboardInterrupt):
        socialddm.run(scenario, out=out)
    progress.reset(token)


def test_an_interrupted_run_keeps_its_parts_and_resumes(tmp_path):
    interrupted(TOY, tmp_path, after=7)
    whole = socialddm.run(TOY)
    kept = pd.read_parquet(tmp_path / "trials.parquet")
    assert kept.x.tolist() == whole.trials.x.tolist()[: 7 * 8 * 3]
    with pytest.raises(InputError, match="--resume"):
        socialddm.load(tmp_path)
    first, second = sorted((tmp_path / "trials.parquet").iterdir())[:2]
    written = first.stat().st_mtime_ns
    second.write_bytes(b"")  # as a power cut may leave it
    assert_same(socialddm.run(TOY, out=tmp_path, resume=True, workers=1), whole)
    assert first.stat().st_mtime_ns == written
    assert_same(socialddm.run(TOY, out=tmp_path, resume=True), whole)


def test_the_disk_may_fill_at_any_write(tmp_path, monkeypatch):
    scenario = TOY | {"runs": 3}
    whole, write = socialddm.run(scenario), Path.write_bytes
    for room_for in count():
        writes, out = count(), tmp_path / str(room_for)

        def until_full(path, data, writes=writes, room_for=room_for):
            if next(writes) < room_for:
                return write(path, data)
            write(path, data[: len(data) // 2])
            raise OSError(errno.ENOSPC, "No space left on device")

        with monkeypatch.context() as patch:
            patch.setattr(Path, "write_bytes", until_full)
            try:
                socialddm.run(scenario, out=out)
                break
            except InputError as error:
                assert "No space left" in str(error)
        assert_same(socialddm.run(scenario, out=out, resume=True), whole)
        assert (out / "report.html").read_text().endswith("</html>")
        assert not [*out.rglob("*.draft"), *out.glob("checkpoints")]
    assert room_for > 20


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(s, marks=pytest.mark.slow) for s in range(1, 8))]
)
def test_a_run_killed_at_a_random_moment_resumes_to_the_same_result(tmp_path, seed):
    keys = KEYS | {"runs": 200, "pause": 0.02}
    call = f"socialddm.run({keys}, kind=tests.toy.Toy, out={str(tmp_path)!r})"
    code = f"import socialddm, tests.toy; {call}"
    with subprocess.Popen([sys.executable, "-c", code], cwd=Path(__file__).parents[2]) as process:
        moment = random.Random(seed)
        awaited = tmp_path / "trials.parquet" / f"part-{moment.randrange(40):08}.parquet"
        while not awaited.exists() and process.poll() is None:
            time.sleep(0.002)
        time.sleep(moment.uniform(0, 0.02))
        process.kill()
    assert awaited.exists()
    assert not (tmp_path / "report.html").exists()
    assert_same(socialddm.run(TOY | keys, out=tmp_path, resume=True), socialddm.run(TOY | keys))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "changes to seed"),
        ({"coin.shift": 2}, r"changes to coin\.shift"),
        ({"sweep": {"extra": [None]}}, "changes to the sweep"),
        ({"engine": "mesa"}, "changes to engine"),
        ({"transform": lambda x: x + 1e-6}, "comes out differently"),
    ],
)
def test_a_changed_scenario_does_not_resume(tmp_path, change, message):
    scenario = TOY | {"transform": lambda x: x}
    interrupted(scenario, tmp_path, after=2)
    with pytest.raises(InputError, match=message):
        socialddm.run(scenario, out=tmp_path, resume=True, **change)
    assert len(list((tmp_path / "trials.parquet").iterdir())) == 2


def test_a_run_too_large_is_refused_before_it_starts(tmp_path):
    with pytest.raises(InputError, match=r"rows and need .* of memory.*out="):
        socialddm.run(TOY, runs=10**13)
    with pytest.raises(InputError, match=r"would need .* larger disk"):
        socialddm.run(TOY, runs=10**18, out=tmp_path / "out")
    with pytest.raises(InputError, match="at once"):
        socialddm.run(TOY, steps=10**13, out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_first_part_shows_whether_the_rest_will_fit(tmp_path, monkeypatch):
    monkeypatch.setattr(room.shutil, "disk_usage", lambda path: SimpleNamespace(free=400_000))
    with pytest.raises(InputError, match="larger disk"):
        socialddm.run(TOY, steps=1000, out=tmp_path)  # 80,000 doubles that do not compress
    assert not (tmp_path / "trials.parquet").exists()


def test_a_table_too_large_to_load_says_how_to_read_it(tmp_path, monkeypatch):
    result = socialddm.run(TOY, out=tmp_path)
    monkeypatch.setattr(room, "free_memory", lambda: 100)
    with pytest.raises(InputError, match="a part at a time"):
        _ = result.trials
