"""Tips on the habits of free speech: fillers, repeats, and pauses inside a clause."""

from bisect import bisect
from collections.abc import Iterator, Sequence

from engine.answer.timing import gaps, learners_words
from engine.feedback.tips.flow import Said
from engine.feedback.wording import leading_up, phrase, tip
from engine.fluency.clauses import inside_clauses
from engine.fluency.counts import WHOLE_PAUSE
from engine.fluency.rating import PER
from engine.fluency.repeats import written_repeats
from engine.result import AnswerResult, FluencyMeasures, Tip, Word
from engine.text.words import is_filler

MIN_TIMES = 3  # for a habit
TOO_OFTEN = 1.5  # times as often as at the next level
FILLERS_A_WORD = 0.03  # fluent speakers have about 0.01


def on_fillers(answers: Sequence[AnswerResult]) -> Iterator[Tip]:
    """Count those that were heard, and those in a transcript that somebody typed."""
    answers = [answer for answer in answers if not answer.message]
    before = [said for answer in answers for said in _before_fillers(answer)]
    words = sum(len(answer.learner_transcript.split()) for answer in answers)
    if len(before) >= max(MIN_TIMES, FILLERS_A_WORD * words):
        said = max(before, key=lambda said: len(said.split()))
        yield tip("fluency", "fillers", said=said, count=len(before))


def on_hesitation(said: Said, measures: FluencyMeasures | None) -> Iterator[Tip]:
    """Advise on the hesitation that is furthest over what the next level does."""
    excess = {
        kind: one.value - one.next_level
        for kind in ("clause_pauses", "repeats")
        if measures
        and (one := getattr(measures, kind)).next_level is not None
        and one.value >= TOO_OFTEN * one.next_level
        and round(one.value * measures.syllables / PER) >= MIN_TIMES
    }
    if excess:
        kind = max(excess, key=excess.__getitem__)
        example = _a_repeat(said) if kind == "repeats" else _before_a_clause_pause(said)
        yield tip("fluency", kind, said=example)


def _before_fillers(answer: AnswerResult) -> Iterator[str]:
    """Yield the few words before each filler. There are none before an opening one."""
    typed = [Word(text=text) for text in answer.learner_transcript.split()]
    yield from _before(typed, [n for n, word in enumerate(typed) if is_filler(word.text)])
    timed = [word for words in learners_words(answer) for word in words]
    starts = [word.start or 0 for word in timed]
    yield from _before(timed, [bisect(starts, filler.start) for filler in answer.fillers or ()])


def _before(words: Sequence[Word], places: Sequence[int]) -> Iterator[str]:
    return (leading_up(words, place) for place in places)


def _a_repeat(said: Said) -> str:
    """Quote both tries. Whisper writes only some repeats, so there may be none."""
    for words in said:
        texts = [word.text for word in words]
        for first in written_repeats(texts):
            return phrase(texts[first.start : first.stop + len(first) + 1])
    return ""


def _before_a_clause_pause(said: Said) -> str:
    pauses = [
        (gap, leading_up(words, place))
        for words in said
        for place, (gap, inside) in enumerate(
            zip(gaps(words), inside_clauses([word.text for word in words]), strict=True)
        )
        if inside == 1 and gap >= WHOLE_PAUSE
    ]
    return max(pauses)[1] if pauses else ""
