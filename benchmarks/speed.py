"""Oracy's time, warm, as a share of faster-whisper's for the same audio; and where that time goes.

    python -m benchmarks.speed CORPORA

For each learner the systems take turns. `benchmarks/peers.py` says how to install the peer.
"""

import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
import typer

from benchmarks.learners import Learner, Sent, learners
from benchmarks.peers import FasterWhisper, PlainWhisper, timed
from benchmarks.served import SCORES, Browser, serving
from engine.assessor import Assessor, Explainer
from engine.audio import recordings
from engine.casa.estimator import Estimator
from engine.grammar.corrector import Corrector
from engine.grammar.inference import load_merged
from engine.phones.scorer import PhoneScorer
from engine.relevance.check import Relevance
from engine.speechllm import inference
from engine.whisper.encoder import Encoder
from engine.whisper.recogniser import Recogniser
from train.progress import progress

STAGES: dict[str, list[tuple[object, str]]] = {
    "read and cut": [(recordings, "read_audio"), (recordings, "cut")],
    "encoder": [(Encoder, "encode")],
    "decoder": [(Recogniser, "languages"), (Recogniser, "transcribe")],
    "phones": [(PhoneScorer, "recognise_phones"), (PhoneScorer, "align_transcript")],
    "labels": [(PhoneScorer, "score_spoken"), (PhoneScorer, "score_read")],
    "level": [(Estimator, "acoustics"), (Estimator, "held_down"), (Relevance, "check")],
    "rationale": [(inference, "rationales")],
    "corrections": [(Corrector, "correct")],
}


@contextmanager
def staged(seconds: Counter[str]) -> Iterator[None]:
    def counted(stage: str, step: Any) -> Any:
        def run(*arguments: Any) -> Any:
            start, found = time.perf_counter(), step(*arguments)
            seconds.update({stage: time.perf_counter() - start})
            return found

        return run

    with ExitStack() as patches:
        for stage, steps in STAGES.items():
            for owner, name in steps:
                patches.enter_context(
                    patch.object(owner, name, counted(stage, getattr(owner, name)))
                )
        yield


class Race:
    def __init__(self, browser: Browser) -> None:
        self.browser, self.assessor = browser, Assessor()
        self.peer, self.plain = FasterWhisper(), PlainWhisper()
        with (
            patch.object(inference, "load_for_inference", inference.load),
            patch("engine.grammar.detector.load_for_inference", load_merged),
        ):
            self.plain_explainer = Explainer(self.assessor.bundle)

    def run(self, learner: Learner) -> dict[str, Counter[str]]:
        """Seconds, by case and then by system or stage."""
        cases = {
            "upload": learner.long_answer(),
            "sentence": learner.reading(),
            "part 1": learner.short_answers(),
        }
        found: dict[str, Counter[str]] = {name: Counter() for name in (*cases, "stop", "feedback")}
        for name, sent in cases.items():
            found[name].update({"faster-whisper": sum(timed(self.peer, f) for f in sent.files)})
            with staged(found[name]):
                start, scores = time.perf_counter(), self.assessor.score(sent.attempt)
                found[name].update({"oracy": time.perf_counter() - start})
            if name == "upload":
                # In plain transformers: its own transcript, and then the same heads.
                heads = found[name]["oracy"] - found[name]["encoder"] - found[name]["decoder"]
                found[name].update({"transformers": heads + timed(self.plain, sent.files[0])})
                found["feedback"].update(found[name])
                with staged(found["feedback"]):
                    found["feedback"].update(
                        {"oracy": timed(self.assessor.explainer.explain, scores)}
                    )
                found["feedback"].update(
                    {"transformers": timed(self.plain_explainer.explain, scores)}
                )
                found["stop"].update(
                    {"oracy": self.from_stop(sent), "faster-whisper": found[name]["faster-whisper"]}
                )
        return found

    def from_stop(self, sent: Sent) -> float:
        """Through the server: from the last chunk until the result page is sent its scores."""
        recording = self.browser.upload(sent.files[0], seconds=60)
        start, page = time.perf_counter(), self.browser.watch(self.browser.send(sent, [recording]))
        next(html for html in page if SCORES in html)
        seconds = time.perf_counter() - start
        list(page)  # its feedback, which must not slow the peer
        return seconds


def main(corpora: Path, speakers: int = 4) -> None:
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder, "home"), 1) as school:
        race, everybody = Race(school.browser()), learners(corpora, speakers, Path(folder))
        warm = everybody[0].long_answer(15)
        race.browser.load(race.browser.send(warm))
        race.plain_explainer.explain(scores := race.assessor.score(warm.attempt))
        race.assessor.explainer.explain(scores)
        for system in (race.peer, race.plain):
            system(warm.files[0])

        each = [race.run(learner) for learner in progress(everybody, "Learners")]
        one, ten = (everybody[0].long_answer(seconds).attempt for seconds in (60, 600))
        before, long, after = (timed(race.assessor.assess, attempt) for attempt in (one, ten, one))
    figures: dict[str, object] = {"threads": torch.get_num_threads(), "speakers": speakers}
    for case in each[0]:
        total: Counter[str] = sum((own[case] for own in each), Counter())
        shares = [own[case]["oracy"] / own[case]["faster-whisper"] for own in each]
        figures[case] = {
            "share": round(total["oracy"] / total["faster-whisper"], 3),
            "range": [round(min(shares), 3), round(max(shares), 3)],
            "seconds": {name: round(seconds / speakers, 2) for name, seconds in total.items()},
        }
    print(json.dumps(figures | {"ten minutes over one": round(2 * long / (before + after), 1)}))


if __name__ == "__main__":
    typer.run(main)
