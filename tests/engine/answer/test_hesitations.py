import pytest

from engine.answer.hesitations import find_fillers, find_restarts
from engine.answer.timing import pauses
from engine.phones.labels import timed
from engine.result import Stretch, Word
from engine.text.words import is_filler
from tests import planted
from tests.labelled import word


def test_long_pauses_lie_between_words_and_may_follow_overlapping_ones():
    times = [(2, 4), (2.5, 3), (4.5, 5), (None, None), (6.5, 7)]
    words = [Word(text="so", start=start, end=end) for start, end in times]
    assert pauses(words) == (Stretch(start=5, end=6.5),)


def test_which_written_words_are_fillers():
    assert all(map(is_filler, "Um, uh... erm Hmm. ah".split()))
    assert not any(map(is_filler, "a am I'm her err umbrella".split()))


@pytest.mark.parametrize(
    ("between", "found"),
    [("AH" + " ~" * 19, True), ("AH ~ ~", False), ("S - T - AA - P" + " -" * 13, False)],
)
def test_a_held_vowel_that_whisper_left_out_is_a_filler(between, found):
    speech = planted.speech("see dogs", frames=f"S IY - . . . . . {between} . . . . . D AA G Z")
    words = [timed(word, speech.sounds) for word in speech.words]
    assert find_fillers(words, speech) == (Stretch(start=0.16, end=0.56),) * found


@pytest.mark.parametrize(("between", "found"), [("B_R_AH", 1), ("B", 0), ("K_AO_F", 0)])
def test_a_word_begun_again_is_heard_and_any_other_sound_is_not(between, found):
    speech = planted.speech(f"my {between} ... brother works")
    times = (timed(said, speech.sounds) for said in speech.words)
    words = [word(said.text).but(start=said.start, end=said.end) for said in times]
    restarts = list(find_restarts(words, (), speech.sounds))
    assert len(restarts) == found
    assert not list(find_restarts(words, restarts, speech.sounds))  # had it been a filler
