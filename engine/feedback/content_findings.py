"""What feedback may say of a free answer's content: how its criteria compare, and its quotes."""

from dataclasses import dataclass
from typing import Self

from engine.feedback.mistakes import by_mistake, corrected_places
from engine.feedback.wording import not_their_own, phrase
from engine.files.data_files import LANGUAGE
from engine.result import Assessment, Criterion, Quote

CLEAR_GAP = 0.25  # half of a half step; criteria that are closer than this are called equal


@dataclass(frozen=True)
class ContentFindings:
    scores: dict[str, float]  # of those in LANGUAGE that were judged, the strongest first
    good: dict[str, list[str]]  # each one's quotes, the best first
    faulty: dict[str, list[str]]
    did_task: bool  # false also where nobody can tell

    @classmethod
    def of(cls, result: Assessment) -> Self:
        """Collect them. A quote is left out unless it is the learner's own words."""
        judged: dict[str, Criterion] = {
            name: one for name in LANGUAGE if (one := getattr(result.criteria, name, None))
        }
        corrected = corrected_places(result.answers)
        written = [(answer.transcript or "").split() for answer in result.answers]
        not_theirs = not_their_own(result.answers)

        def fits(quote: Quote) -> bool:
            places = range(quote.word, quote.word + len(quote.text.split()))
            said = phrase(written[quote.answer][places.start : places.stop])
            own = {(quote.answer, place) for place in places}
            is_mended = quote.is_good and own & corrected
            return said == phrase(quote.text.split()) and not (own & not_theirs or is_mended)

        good: dict[str, list[str]] = {name: [] for name in LANGUAGE}
        faulty: dict[str, list[str]] = {name: [] for name in LANGUAGE}
        for name, criterion in judged.items():
            for quote in filter(fits, criterion.quotes):
                (good if quote.is_good else faulty)[name].append(phrase(quote.text.split()))
        # Only a correction has been checked well enough to be called a mistake.
        mistakes = (one for group in by_mistake(result.answers) for one in group)
        faulty["grammar"] = [phrase(one.said.split()) for one in mistakes]
        ranked = sorted(judged, key=lambda name: -judged[name].score)
        return cls({name: judged[name].score for name in ranked}, good, faulty, _did_task(result))

    def is_stronger(self, one: str, other: str) -> bool:
        return round(self.scores[one] - self.scores[other], 2) >= CLEAR_GAP

    @property
    def weakest(self) -> str | None:
        """The weakest criterion, if it is clearly under the strongest."""
        ranked = list(self.scores)
        return ranked[-1] if ranked and self.is_stronger(ranked[0], ranked[-1]) else None

    @property
    def praised(self) -> list[str]:
        """The criteria that have something to praise, the strongest first."""
        return [name for name in self.scores if self.good[name] and name != self.weakest]


def _did_task(result: Assessment) -> bool:
    steps = (step for answer in result.answers for step in answer.steps)
    return bool(
        result.on_topic
        and not result.if_overruled
        and not {"answers_missing", "copied"} & set(result.warnings)
        and all(answer.on_topic is not False for answer in result.answers)
        and all(step.told is not False and step.in_order for step in steps)
    )
