"""A bundle's score for each attempt of a corpus, by the estimator that serves it."""

from collections.abc import Sequence
from typing import Any

from engine.bundle import Bundle
from engine.casa.estimator import Estimator
from engine.marks import scale
from engine.research.predictions import Prediction
from train import distributed
from train.casa.heard import Heard, Hearer, Sounds
from train.corpora.marked import Marked


def predict(bundle: Bundle, attempts: Sequence[Marked]) -> list[Prediction]:
    heard = Hearer(bundle).hear(attempts)
    estimator = Estimator(bundle)
    sounds = Sounds(estimator.settings)

    def predicted(one: Heard) -> Prediction:
        marked = one.marked
        return Prediction(
            id=marked.attempt.id or "",
            speaker=marked.speaker,
            part=marked.attempt.part,
            mark=marked.mark,
            overall_mark=marked.overall_mark,
            **(_scores(estimator, sounds, one) if one.transcribed.cuts else {}),
        )

    return distributed.mapped(predicted, heard, "Scoring")


def _scores(estimator: Estimator, sounds: Sounds, heard: Heard) -> dict[str, Any]:
    part, turns, timing = (
        heard.marked.attempt.part,
        heard.transcribed.turns,
        heard.transcribed.timing,
    )
    if estimator.settings.branches == "content":
        return {"score": scale.on_scale(estimator.read(part, turns, None))}
    if estimator.settings.branches == "acoustic":
        return {
            "score": scale.on_scale(
                estimator.listen(part, sounds.of(heard), timing).estimate.item()
            )
        }
    found = estimator.estimate(part, turns, sounds.of(heard), timing)
    split = dict(found.contribution or {})
    sides = {"score": found.score, "delivery": found.delivery, "content": found.content}
    return sides | {f"from_{side}": split.get(side) for side in ("delivery", "content")}
