"""Run every benchmark, or those named, in an environment that also holds their peers.

python benchmarks/run_all.py [NAME...]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = HERE.parent / ".venv-benchmarks"
PYTHON = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python"
ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def main():
    scripts = {path.stem: path for path in sorted(HERE.glob("*.py"))}
    del scripts["run_all"], scripts["stopwatch"]
    names = sys.argv[1:] or list(scripts)
    if unknown := set(names) - set(scripts):
        sys.exit(f"There is no benchmark {unknown.pop()}. Choose from {', '.join(scripts)}.")
    if not PYTHON.exists():
        venv.create(ENVIRONMENT, with_pip=True)
    peers = [f"--requirement={p}" for p in (HERE / "requirements").iterdir() if p.stem in names]
    package = f"{HERE.parent}{'[app]' * ('app' in names)}"
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", package, *peers]
    subprocess.run(install, check=True)
    failed = []
    for name in names:
        print(f"\n== {name}", flush=True)
        if subprocess.run([PYTHON, scripts[name]], env=os.environ | ONE_CORE).returncode:
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
