"""Serve the app from this machine alone: no telemetry, and no files from the internet."""

import os
import socket
import warnings
from importlib.util import find_spec

from socialddm.core.errors import InputError

_EXTRA = ("solara", "solara_assets", "uvicorn", "altair")
_ASSETS = "/_assets"
_SOLARA = {
    "SOLARA_APP": "socialddm.app.pages",
    "SOLARA_MODE": "production",
    "SOLARA_CHECK_HOOKS": "off",  # it would warn about Mesa's own components
    "SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false",
    # Solara's proxy would download whatever it lacks, so the installed files are served instead.
    "SOLARA_ASSETS_PROXY": "false",
    "SOLARA_ASSETS_CDN": _ASSETS,
    "SOLARA_THEME_LOADER": "plain",
    "SOLARA_THEME_SHOW_BANNER": "false",
    "SOLARA_THEME_TITLE": "socialddm",
}


def check_installed() -> None:
    """Say how to install the `app` extra, if it is missing."""
    if not all(map(find_spec, _EXTRA)):
        raise InputError(
            "The app needs the `app` extra. In socialddm's source folder, run: "
            'pip install ".[app]"'
        )


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Port 0 takes any free one."""
    if not host:  # a socket would take this as every address, as from an unset shell variable
        raise InputError("--host is empty. Give an address, or leave the option out.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        reason = str(error.strerror).partition(" (while")[0]
        raise InputError(
            f"Cannot listen on {host}, port {port}: {reason}. Choose another --port or --host."
        ) from None


def address(listener: socket.socket) -> str:
    """Where a browser on this machine finds the app."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def serve(listener: socket.socket) -> None:
    """Answer browsers until interrupted."""
    os.environ.update(_SOLARA, MPLBACKEND="agg")  # Solara reads its settings on import
    import uvicorn
    from solara.server import settings
    from solara.server.starlette import app
    from starlette.routing import Mount
    from starlette.staticfiles import StaticFiles

    app.routes.insert(0, Mount(_ASSETS, StaticFiles(directory=settings.assets.proxy_cache_dir)))
    warnings.filterwarnings("ignore", "Cookies with samesite")  # on embedding in another site
    # Compiling can keep the server from answering a ping in time, which would drop the page.
    config = uvicorn.Config(app, log_level="error", ws_ping_timeout=None)
    uvicorn.Server(config).run([listener])
