"""How many of JLE's A2 and B1 answers get a version one level better, and how long it takes.

python -m benchmarks.free_speech.improve CORPORA [--split dev] [--count 25] [--bundle FOLDER]
    [--composed] [--kept FILE]

ORACY_IMPROVE_MODEL names another language model. Each version goes to standard error, to be read.
"""

import json
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import typer

from engine.assessor import Assessor
from engine.attempt import Answer, Attempt
from engine.bundle import Bundle
from engine.files.data_files import data
from engine.improve import model_files
from engine.improve.entailment import Entailment
from engine.improve.improver import Correct, Improver, Rewriter, corrected
from engine.improve.writer import Pair, Writer, prompt
from engine.marks import scale
from engine.result import Assessment
from train.corpora import jle

WORDS = range(40, 121)
LINKS = {". And ": ", and ", ". But ": ". However, ", ". So ": ", so ", ". Because ": " because "}


def main(
    corpora: Path,
    split: str = "test",
    count: int = 25,
    bundle: Path | None = None,
    composed: bool = False,
    kept: Path | None = None,
) -> None:
    """--composed uses no language model. --kept keeps the model's rewrites for the next run."""
    assessor = Assessor(Bundle.open(bundle))
    writer = ComposedWriter(assessor.explainer.correct) if composed else KeptWriter(kept)
    typer.echo(json.dumps(measure(assessor, writer, answers(corpora, split)[:count])))


def answers(corpora: Path, split: str) -> list[jle.InterviewTurn]:
    """Draw one answer of each A2 or B1 speaker, in a fixed order."""
    random, drawn = np.random.default_rng(0), []
    for interview in jle.read(corpora, split):
        own = [turn for turn in interview.turns if len(turn.answer.split()) in WORDS]
        if own and scale.level(interview.score, None)[:2] in ("A2", "B1"):
            drawn.append(own[random.integers(len(own))])
    return [drawn[place] for place in random.permutation(len(drawn))]


def measure(
    assessor: Assessor, writer: Rewriter, turns: Sequence[jle.InterviewTurn]
) -> dict[str, float]:
    def score(attempt: Attempt) -> Assessment:
        return assessor.analyse(attempt).result

    def scored(question: str, text: str) -> Assessment:
        return score(Attempt(answers=(Answer(question=question, transcript=text),)))

    entailment = Entailment(model_files.downloaded(model_files.ENTAILMENT, lambda _: None))
    improver = Improver(writer, entailment, assessor.explainer.correct, score)
    gains, seconds = [], []
    for turn in turns:
        before, start = scored(turn.question, turn.answer), _clock(writer)
        version = improver.improve(before, [turn.question]).answers[0].improved
        seconds.append(_clock(writer) - start)
        after = scored(turn.question, version).content if version else None
        gains += [after - before.content] if after and before.content else []
        typer.echo(f"\n{before.content}: {turn.answer}\n{after}: {version}", err=True)
    figures = {
        "answers": len(turns),
        "with a version": len(gains),
        "median gain in content": np.median(gains or [0]),
        "largest gain": max(gains, default=0),
        "median CPU seconds, without loading": np.median(seconds),
        "most CPU seconds": max(seconds),
    }
    return {name: round(float(figure), 2) for name, figure in figures.items()}


class KeptWriter:
    """The language model, asked once for each rewrite. A kept one counts the time that it took."""

    def __init__(self, path: Path | None) -> None:
        self._path, self.uncounted_seconds = path, 0.0
        self._kept = json.loads(path.read_bytes()) if path and path.exists() else {}

    @cached_property
    def _writer(self) -> Writer:
        return Writer(model_files.writer_name(), lambda _: None)

    def rewrite(
        self, said: str, earlier: Sequence[Pair], closeness: float, step: Callable[[float], None]
    ) -> str | None:
        called = time.process_time()
        key = repr((model_files.writer_name(), prompt(), said, earlier, closeness))
        if key not in self._kept:
            writer, start = self._writer, time.process_time()
            better = writer.rewrite(said, earlier, closeness, step)
            self._kept[key] = better, time.process_time() - start
            if self._path:
                self._path.write_text(json.dumps(self._kept), "utf-8")
        better, seconds = self._kept[key]
        self.uncounted_seconds += seconds - (time.process_time() - called)
        return better


@dataclass(frozen=True)
class ComposedWriter:
    """The peer with no model: make the corrections, join sentences, and replace plain words."""

    correct: Correct

    def rewrite(
        self, said: str, earlier: Sequence[Pair], closeness: float, step: Callable[[float], None]
    ) -> str:
        text = corrected(said, self.correct(said))
        for plain, link in LINKS.items():
            text = text.replace(plain, link, 1)
        for plain, others in () if closeness else data("content")["instead"].items():
            text = re.sub(rf"(?<= ){plain}\b", others[0], text, count=1, flags=re.I)
        return text


def _clock(writer: Rewriter) -> float:
    return time.process_time() + (writer.uncounted_seconds if isinstance(writer, KeptWriter) else 0)


if __name__ == "__main__":
    typer.run(main)
