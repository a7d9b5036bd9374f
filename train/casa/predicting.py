"""Predict a score for each attempt of a corpus, with the engine's own estimator."""

from collections.abc import Sequence
from typing import Any

from engine.bundle import Bundle
from engine.casa.estimator import Estimator
from engine.marks import scale
from engine.research.predictions import Prediction
from train import distributed
from train.casa.transcripts import ClipLoader, CorpusTranscriber, TranscribedAttempt
from train.corpora.marked import MarkedAttempt


def predict(bundle: Bundle, attempts: Sequence[MarkedAttempt]) -> list[Prediction]:
    transcribed = CorpusTranscriber(bundle).transcribe(attempts)
    estimator = Estimator(bundle)
    loader = ClipLoader(estimator.settings)

    def predicted(one: TranscribedAttempt) -> Prediction:
        marked = one.marked
        return Prediction(
            id=marked.attempt.id or "",
            speaker=marked.speaker,
            part=marked.attempt.part,
            mark=marked.mark,
            overall_mark=marked.overall_mark,
            **(_scores(estimator, loader, one) if one.transcript.cuts else {}),
        )

    return distributed.mapped(predicted, transcribed, "Scoring")


def _scores(
    estimator: Estimator, loader: ClipLoader, transcribed: TranscribedAttempt
) -> dict[str, Any]:
    part, turns, timing = (
        transcribed.marked.attempt.part,
        transcribed.transcript.turns,
        transcribed.transcript.timing,
    )
    if estimator.settings.branches == "content":
        return {"score": scale.on_scale(estimator.llm_score(part, turns, None))}
    if estimator.settings.branches == "acoustic":
        return {
            "score": scale.on_scale(
                estimator.acoustics(part, loader.of(transcribed), timing).estimate.item()
            )
        }
    found = estimator.estimate(part, turns, loader.of(transcribed), timing)
    split = dict(found.contribution or {})
    sides = {"score": found.score, "delivery": found.delivery, "content": found.content}
    return sides | {f"from_{side}": split.get(side) for side in ("delivery", "content")}
