"""The fluency stage: measure an answer's pace, pauses, fillers and pitch."""

from dataclasses import replace
from itertools import compress

from engine.answer.analysis import AnswerAnalysis
from engine.answer.hesitations import find_fillers
from engine.answer.timing import pauses, timing
from engine.audio.pitch import contour
from engine.phones.features import BREAKS
from engine.phones.labels import timed
from engine.phones.miscues import MIN_CERTAINTY
from engine.result import AnswerResult, Rating, Stretch, Word
from engine.text.words import is_filler

# The raters never met clear speech with many long pauses, and pass it. The corpus's rubric does
# not, and its experts gave at most 6 to the training sentences that paused this much.
HALTING_PAUSES, HALTING_SHARE = 3, 0.3
SAME_MOMENT = 0.2  # seconds, between two aligners' ends of one word
HALTING = Rating(score=6.0, label="Average")


def with_fluency(answer: AnswerAnalysis) -> AnswerAnalysis:
    """Add pauses, fillers, pitch and pace. An answer whose sound was not judged stays as it is."""
    if answer.transcription is None:
        return answer
    speech, said = answer.transcription.speech, answer.words
    recognised = [word for word in speech.words if not is_filler(word.entry.text)]
    written = [timed(word, speech.sounds) for word in recognised]
    # Whisper may make an unlikely word of a filler, and stretch it over the pause that follows.
    sure = list(compress(written, (word.decoded.certainty > MIN_CERTAINTY for word in recognised)))
    fillers = find_fillers([*said, *sure], speech)
    sounded = (speech.sounds.seconds(*span) for word in recognised for span in word.spans)
    talk: list[Word | Stretch] = [*said, *fillers]
    talk += (Stretch(start=start, end=end) for start, end in sounded)
    pitch = contour(speech.sounds.pitch, speech.sounds.frames)
    result = answer.result.but(pauses=pauses(talk), fillers=fillers, pitch=pitch)
    if answer.is_read_aloud:
        # Speech that is not in the text, such as a false start, is no pause.
        said = max(said, written, key=lambda some: timing(some).talking)
        result = _with_reading_figures(result, timing(said).seconds)
    if said:
        pace = timing(said)
        if _is_halting(result, pace.seconds, read=answer.is_read_aloud):
            result = result.but(fluency=_capped(result.fluency), prosody=_capped(result.prosody))
        result = result.but(
            silence_ratio=round(pace.silence_ratio, 2),
            words_per_second=round(pace.words_per_second, 2),
        )
    return replace(answer, result=result, words=said)


def _is_halting(result: AnswerResult, seconds: float, *, read: bool) -> bool:
    """Whether there are many long pauses. A reader may pause at commas and full stops."""
    rests = [word.end or 0 for word in result.words if read and word.text.endswith(BREAKS)]
    lengths = [
        pause.end - pause.start
        for pause in result.pauses or ()
        if not any(abs(pause.start - rest) < SAME_MOMENT for rest in rests)
    ]
    return len(lengths) >= HALTING_PAUSES and sum(lengths) >= HALTING_SHARE * seconds


def _capped(rating: Rating | None) -> Rating | None:
    return HALTING if rating and rating.score > HALTING.score else rating


def _with_reading_figures(result: AnswerResult, seconds: float) -> AnswerResult:
    """Count as reading teachers do: an added word is no wrong word, and costs only its time."""
    right = [w.issue is None for w in result.words if w.score is not None and w.issue != "inserted"]
    return result.but(
        percent_correct=round(100 * sum(right) / len(right), 1),
        words_correct_per_minute=round(60 * sum(right) / seconds, 1),
    )
