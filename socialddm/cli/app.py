"""socialddm app"""

import threading
import webbrowser
from contextlib import suppress
from ipaddress import ip_address
from typing import Annotated

from typer import Option

from socialddm.app import server
from socialddm.cli import console


def app(
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="The port. 0 takes any free one.")
    ] = 8765,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Listen here. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    browser: Annotated[bool, Option(help="Open the app in your browser.")] = True,
) -> None:
    """Open the classroom app: watch the models, and play a game among them."""
    server.check_installed()
    with server.listen(host, port) as listener, suppress(KeyboardInterrupt):
        address = server.address(listener)
        console.say(f"The app is at {address} (Ctrl+C stops it).")
        if not ip_address(listener.getsockname()[0]).is_loopback:
            console.warn("Anyone who can reach this machine can use the app. It has no password.")
        if browser:  # some browsers return only when they close
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve(listener)
