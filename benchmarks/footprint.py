"""How soon the app is up, and its resident memory over many attempts.

python -m benchmarks.footprint CORPORA
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import typer

from benchmarks.learners import Learner, learners
from benchmarks.served import ORACY, serving
from train.progress import progress

STARTS = 3
# Of every ten attempts.
KINDS = [Learner.long_answer, *[Learner.reading] * 4, Learner.short_answers, *[Learner.reading] * 4]


def seconds_for(*command: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def peak_megabytes(pid: int) -> int:
    """On Linux."""
    status = dict(
        line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines()
    )
    return int(status["VmHWM"].split()[0]) * 1024 // 10**6


def main(corpora: Path, attempts: int = 200) -> None:
    starts: dict[str, list[float]] = {"--help": [], "the page": [], "import gradio": []}
    with tempfile.TemporaryDirectory() as folder:
        for number in range(STARTS):
            starts["--help"].append(seconds_for(*ORACY, "--help"))
            starts["import gradio"].append(seconds_for(sys.executable, "-c", "import gradio"))
            with serving(Path(folder, str(number)), 0) as school:
                starts["the page"].append(school.seconds_to_page)

        everybody, resident = learners(corpora, 99, Path(folder)), []
        with serving(Path(folder, "home"), len(KINDS)) as school:
            browsers = [school.browser(number) for number in range(len(KINDS))]
            for number in progress(range(attempts), "Attempts"):
                browser, kind = browsers[number % len(KINDS)], KINDS[number % len(KINDS)]
                browser.load(browser.send(kind(everybody[number % len(everybody)])))
                resident.append(school.process.memory_info().rss // 10**6)
            usual = peak_megabytes(school.process.pid)
            browser.load(browser.send(everybody[0].long_answer(600)))
            longest = peak_megabytes(school.process.pid)
    fifth = attempts // 5
    figures = {
        "seconds": {name: round(statistics.median(each), 2) for name, each in starts.items()},
        "MB by fifths": [statistics.median(resident[n * fifth :][:fifth]) for n in range(5)],
        "peak MB": usual,
        "peak MB with ten minutes": longest,
    }
    print(json.dumps(figures))


if __name__ == "__main__":
    typer.run(main)
