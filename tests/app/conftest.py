"""The app as a teacher starts it, and a browser that can reach nothing else."""

import os
import re
import shutil
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PATIENCE = 180_000  # ms, which allows for compiling on a busy machine
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]

# The server reports and refuses any attempt of its own to reach another machine.
OFFLINE_SERVER = """
import signal, sys
from socialddm.cli import main

def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.gethostbyname"):
        if "127.0.0.1" not in repr(arguments):
            print("Reached out:", event, arguments, file=sys.stderr, flush=True)
            raise OSError("offline")

sys.addaudithook(refuse)
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
main(["app", "--port", "0", "--no-browser"])
"""


@pytest.fixture(scope="module")
def chromium():
    path = next(
        filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
    )
    if not (path and find_spec("playwright") and find_spec("solara")):
        stop = pytest.fail if os.environ.get("SOCIALDDM_REQUIRE_BROWSER") else pytest.skip
        stop("needs the app extra, Playwright, and Chromium on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@pytest.fixture(scope="module")
def address(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    with (
        (folder / "errors").open("w") as errors,
        subprocess.Popen(
            [sys.executable, "-c", OFFLINE_SERVER],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(ROOT), "SOLARA_HOME": str(folder)},
            stdout=subprocess.PIPE,
            stderr=errors,
            text=True,
        ) as server,
    ):
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            server.send_signal(signal.SIGINT)
            assert server.wait(60) == 0
        finally:
            server.kill()
    said = (folder / "errors").read_text().splitlines()
    assert [line for line in said if not line.startswith("Compiling")] == []


@pytest.fixture
def open_tab(chromium, address):
    """Open a page in a new tab of one browser. Nothing may fail, or ask for another site."""
    context = chromium.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE)
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    context.route(lambda url: not url.startswith(f"{address}/"), refuse)
    context.on("response", lambda response: response.status >= 400 and faults.append(response.url))
    context.on("weberror", lambda error: faults.append(error.error))

    def open_page(path):
        tab = context.new_page()
        tab.goto(f"{address}/{path}")
        return tab

    yield open_page
    context.close()
    assert faults == []
