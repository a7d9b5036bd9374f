"""Sets Oracy up in `.venv`, if that is needed, and then runs it.

python run.py [ARGUMENTS]      the `oracy` command
python run.py test [OPTIONS]   the tests
python run.py lint             ruff, mypy and the import rules
python run.py setup            only installs, for both of those
"""

import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
TOOLS = VENV / ("Scripts" if os.name == "nt" else "bin")
EVERYTHING = "[test,lint]"
OLDEST_PYTHON = (3, 11)


def install(extras: str) -> None:
    """The stamp is written last, so an interrupted install is finished on the next run."""
    stamp, wanted = VENV / f"installed{extras}", (ROOT / "pyproject.toml").read_bytes()
    enough = [stamp, VENV / f"installed{EVERYTHING}"]
    if any(one.exists() and one.read_bytes() == wanted for one in enough):
        return
    print("Installing Oracy in .venv; this takes a few minutes, once", file=sys.stderr)
    if not shutil.which("pip", path=TOOLS):
        venv.create(VENV, with_pip=True)
    pip = [str(TOOLS / "python"), "-m", "pip", "install", "--editable", f".{extras}"]
    subprocess.run(pip, cwd=ROOT, stdout=sys.stderr, check=True)
    stamp.write_bytes(wanted)


def run(tool: str, *arguments: str, folder: Path | None = ROOT) -> int:
    with subprocess.Popen([str(TOOLS / tool), *arguments], cwd=folder) as process:
        signal.signal(signal.SIGTERM, lambda *_: process.terminate())
        try:
            return process.wait()
        except KeyboardInterrupt:  # the tool has had it too, and is stopping
            return process.wait()


def main(arguments: list[str]) -> int:
    if arguments[:1] == ["test"]:
        install("[test]")
        if not shutil.which("chromium"):
            run("playwright", "install", "--no-shell", "chromium")
        return run("pytest", *arguments[1:])
    if arguments == ["setup"]:
        install(EVERYTHING)
        return 0
    if arguments == ["lint"]:
        install(EVERYTHING)
        checks = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])
        return max([run(*check) for check in checks])
    install("[desktop]" if arguments[:1] == ["desktop"] else "")
    return run("oracy", *arguments, folder=None)


if __name__ == "__main__":
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Oracy needs Python 3.11 or newer.")
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError:
        sys.exit("The install did not finish; see above. Run the same command to try again.")
