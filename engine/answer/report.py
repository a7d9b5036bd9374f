"""An answer's result, from its scored words: pace, hesitations, pitch and a reading's figures."""

from itertools import compress
from textwrap import shorten

from engine.answer import hesitations
from engine.answer.timing import pauses, timing
from engine.answer.transcriber import Transcription
from engine.audio.pitch import contour
from engine.phones.features import BREAKS
from engine.phones.labels import timed
from engine.phones.miscues import MIN_CERTAINTY
from engine.phones.scorer import PronunciationScores
from engine.result import AnswerResult, Rating, Stretch, Word
from engine.text.readings import spoken_words

ANOTHER_TEXT = 'This did not sound like the text. We heard "{}". Read it again, slowly.'
MIN_SHARE_OF_TEXT = 0.25
# The raters never met clear speech with many long pauses, and pass it. The corpus's rubric does
# not, and its experts gave at most 6 to the training sentences that paused this much.
HALTING_PAUSES, HALTING_SHARE = 3, 0.3
SAME_MOMENT = 0.2  # seconds, between two aligners' ends of one word
HALTING = Rating(score=6.0, label="Average")


def report(
    result: AnswerResult, pronounced: PronunciationScores, heard: Transcription, text: str | None
) -> tuple[AnswerResult, list[Word]]:
    """`text` was to be read aloud. Also gives the words as they were said, with their times."""
    speech = heard.speech
    words = pronounced.words if text else pronounced.of_the_text
    said = [word for word in words if word.start is not None]
    spoken = [word for word in speech.words if not hesitations.is_filler(word.entry.text)]
    written = [timed(word, speech.sounds) for word in spoken]
    # Whisper may make an unlikely word of a filler, and stretch it over the pause that follows.
    sure = list(compress(written, (word.decoded.certainty > MIN_CERTAINTY for word in spoken)))
    sounded = (speech.sounds.seconds(*span) for word in spoken for span in word.spans)
    fillers = hesitations.fillers([*said, *sure], speech)
    talk: list[Word | Stretch] = [*said, *fillers]
    talk += (Stretch(start=start, end=end) for start, end in sounded)
    result = result.but(
        accuracy=pronounced.accuracy,
        fluency=pronounced.fluency,
        prosody=pronounced.prosody,
        words=words,
        pauses=pauses(talk),
        fillers=fillers,
        pitch=contour(speech.sounds.pitch, speech.sounds.frames),
    )
    if text:
        # Speech that is not in the text, such as a false start, is no pause.
        said = max(said, written, key=lambda some: timing(some).talking)
        result = _as_a_reading(result, pronounced, timing(said).seconds)
        if _is_another_text(text, heard.transcript, pronounced):
            quoted = shorten(heard.transcript.rstrip("."), 120, placeholder="…")
            result = result.but(message=ANOTHER_TEXT.format(quoted))
    if said:
        pace = timing(said)
        if _is_halting(result, pace.seconds, read=bool(text)):
            result = result.but(fluency=_capped(result.fluency), prosody=_capped(result.prosody))
        result = result.but(
            silence_ratio=round(pace.silence_ratio, 2),
            words_per_second=round(pace.words_per_second, 2),
        )
    return result, said


def _is_halting(result: AnswerResult, seconds: float, *, read: bool) -> bool:
    """A reader may rest at the text's own commas and full stops."""
    rests = [word.end or 0 for word in result.words if read and word.text.endswith(BREAKS)]
    lengths = [
        pause.end - pause.start
        for pause in result.pauses or ()
        if not any(abs(pause.start - rest) < SAME_MOMENT for rest in rests)
    ]
    return len(lengths) >= HALTING_PAUSES and sum(lengths) >= HALTING_SHARE * seconds


def _capped(rating: Rating | None) -> Rating | None:
    return HALTING if rating and rating.score > HALTING.score else rating


def _as_a_reading(
    result: AnswerResult, pronounced: PronunciationScores, seconds: float
) -> AnswerResult:
    """As reading teachers count: an added word is no wrong word, and costs only its time."""
    right = [word.issue is None for word in pronounced.of_the_text if word.score is not None]
    return result.but(
        percent_correct=round(100 * sum(right) / len(right), 1),
        words_correct_per_minute=round(60 * sum(right) / seconds, 1),
    )


def _is_another_text(text: str, transcript: str, pronounced: PronunciationScores) -> bool:
    """Both the recogniser and the phone scorer must fail to find it."""
    expected = set(spoken_words(text))
    found = len(expected & set(spoken_words(transcript))) / len(expected)
    poor = pronounced.accuracy is not None and pronounced.accuracy.label in ("Worst", "Bad")
    return found <= MIN_SHARE_OF_TEXT and poor
