"""Each lab runs in a fresh kernel, with nothing compiled and no network, as in a classroom."""

import json
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import socialddm
from socialddm.study.shipped import labs

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "teaching.md").read_text("utf-8")

OFFLINE = """
import sys

def refuse_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError(f"The lab used the network: {arguments}")

sys.addaudithook(refuse_network)
"""
# Processor time, summed over threads, since the clock depends on what else the machine is doing.
SECONDS = "import time; print(time.process_time())"
FINDINGS = """
import runpy, types
findings = runpy.run_path({file!r})[{lab!r}]
print([float(number) for number in findings(types.SimpleNamespace(**globals()))])
"""


@pytest.fixture
def execute(tmp_path, monkeypatch):
    """Run a lab in `tmp_path`, then some more cells, and return what each of those prints."""
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "numba"))
    monkeypatch.delenv("MPLBACKEND", raising=False)

    def call(name, *sources):
        notebook = nbformat.read(labs()[name], as_version=4)
        own = [cell for cell in notebook.cells if cell.cell_type == "code"]
        offline, *added = map(nbformat.v4.new_code_cell, [OFFLINE, *sources])
        notebook.cells = [offline, *own, *added]
        NotebookClient(notebook, timeout=600).execute(cwd=tmp_path)
        outputs = [output for cell in own for output in cell.outputs]
        assert any("image/png" in output.get("data", ()) for output in outputs)
        assert not [output.text for output in outputs if output.get("name") == "stderr"]
        return [cell.outputs[-1].text for cell in added]

    return call


@pytest.mark.parametrize("name", labs())
def test_a_lab_is_stored_clean_and_has_its_parts(name):
    notebook = nbformat.read(labs()[name], as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook.cells)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert "**Predict.**" in text
    assert "## Exercises" in text
    assert f"`{name}`" in PAGE


@pytest.mark.slow
@pytest.mark.parametrize("name", labs())
def test_a_lab_runs_in_a_minute_and_shows_what_teachers_are_told(name, execute):
    lab = name.partition("_")[0]
    findings = FINDINGS.format(file=str(Path(__file__).with_name("findings.py")), lab=lab)
    seconds, found = map(json.loads, execute(name, SECONDS, findings))
    print(f"{name} took {seconds:.0f} s, and gave", *(f"{number:.4g}" for number in found))
    assert seconds < 60

    section = PAGE.split(f"### Lab {lab.removeprefix('lab')}:")[1].split("\n#")[0]
    stated = re.findall(r"\*\*(-?[\d.]+)%?\*\*", section.replace("−", "-"))
    wrong = [
        f"the page says {text}, and the lab gives {number}"
        for text, number in zip(stated, found, strict=True)
        if not abs(float(text) - number) < 10 ** -len(text.partition(".")[2])  # its last digit
    ]
    assert not wrong


@pytest.mark.slow
def test_a_students_own_file_is_fitted_in_place_of_the_stand_in(execute, tmp_path):
    stubborn = {"model": "td+stickiness", "stickiness": 0.5}
    agents = [stubborn | {"learning_rate": 0.5, "inverse_temperature": 4}]
    trials = socialddm.run({"agents": agents, "feedback": "none"}, groups=1, engine="mesa").trials
    trials["participant"] = trials.participant.astype(str).replace("2", "you")
    trials.to_csv(tmp_path / "game-7-3fa29c.csv", index=False)
    source, model, fitted = execute(
        "lab7_fitting_your_choices", "print(source)", "print(fit.model)", "print(*steps.choice)"
    )
    assert source.strip() == "Your choices in game-7-3fa29c.csv"
    assert model.strip() == "td+stickiness"
    assert fitted.split() == trials.query("participant == 'you'").choice.tolist()
