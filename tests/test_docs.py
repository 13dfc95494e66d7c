"""Every `python` block of the manual runs: a page at a time, in order, in an empty folder."""

import re
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.filterwarnings("ignore:.*non-interactive")
@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    text = page.read_text("utf-8")
    module = ModuleType("manual_page")
    monkeypatch.setitem(sys.modules, module.__name__, module)
    monkeypatch.chdir(tmp_path)
    for block in BLOCK.finditer(text):
        # Padded, so that a traceback gives the line of the page.
        source = "\n" * text.count("\n", 0, block.start(1)) + block[1]
        exec(compile(source, str(page), "exec"), vars(module))
        plt.close("all")


def test_links_between_pages_lead_somewhere():
    broken = [
        f"{name(page)}: {target}"
        for page in PAGES
        for target in re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]*)?\)", page.read_text("utf-8"))
        if not (page.parent / target).exists()
    ]
    assert not broken


def test_the_public_names_are_those_that_the_manual_lists():
    listed = {}
    rows = re.findall(
        r"^\| `(socialddm[\w.]*)` \| (.+?) \|", (ROOT / "docs/api.md").read_text(), re.M
    )
    for module, names in rows:
        listed.setdefault(module, set()).update(re.findall(r"`(\w+)`", names))
    for module in map(import_module, listed):
        public = {name for name in module.__all__ if f"{module.__name__}.{name}" not in listed}
        assert public == listed[module.__name__]
        assert all(getattr(module, name).__doc__ for name in public)


def test_the_manual_and_the_labs_import_only_public_modules():
    public = set(re.findall(r"^\| `(socialddm[\w.]*)`", (ROOT / "docs/api.md").read_text(), re.M))
    for path in [
        *PAGES,
        *(ROOT / "analysis").rglob("*.py"),
        *(ROOT / "analysis").glob("*/*.ipynb"),
    ]:
        assert set(re.findall(r"from (socialddm[\w.]*) import", path.read_text("utf-8"))) <= public
