"""Find and read scenario files, without importing anything slow."""

import tomllib
from pathlib import Path
from typing import Any

from socialddm.core.errors import InputError, unknown


def shipped() -> dict[str, Path]:
    """The scenarios that come with the package, by name."""
    return _files("scenarios", "*.toml")


def labs() -> dict[str, Path]:
    """The notebook labs that come with the package, by name, in the order of teaching."""
    return _files("analysis/labs", "*.ipynb")


def _files(home: str, pattern: str) -> dict[str, Path]:
    package = Path(__file__).parents[1]
    installed = package / Path(home).name
    folder = installed if installed.is_dir() else package.parent / home
    return {path.stem: path for path in sorted(folder.glob(pattern))}


def locate(name: str | Path) -> Path:
    """The file that a path or a shipped name stands for."""
    path = Path(name).expanduser()
    if path.is_file():
        return path
    if str(name) in shipped():
        return shipped()[str(name)]
    if path.is_dir():
        raise InputError(f"{path} is a folder. A scenario is a TOML file or a shipped name.")
    if path.suffix or len(path.parts) > 1:
        raise InputError(f"There is no file {path}.")
    raise unknown("scenario", name, [*shipped(), *Path().glob("*.toml")])


def read_toml(path: Path) -> dict[str, Any]:
    """The keys of a scenario file."""
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it with the encoding UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
