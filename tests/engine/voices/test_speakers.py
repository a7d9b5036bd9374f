"""Planted voices: each word is half a second, and scatters about its voice's embedding."""

import numpy as np
import pytest

from engine.voices.speakers import Units, main_speaker, speakers, speaking_times

THRESHOLD, WIDTH = 1.7, 32
VOICES = dict(zip("abc", 1.5 * np.random.default_rng(0).standard_normal((3, WIDTH)), strict=True))


def units(words, offset=0.0):
    """A letter is a word in that voice. A capital follows a pause."""
    noise = np.random.default_rng(1).standard_normal((len(words), WIDTH))
    means = np.array([VOICES[word.lower()] for word in words]) + noise + offset
    return Units(means / 2, np.full(len(words), 0.5), np.array([w.isupper() for w in words]))


def grouped(words, **more):
    found = speakers(units(words, **more), THRESHOLD)
    return "".join(map(str, np.argmax([speaker.units for speaker in found], axis=0)))


def test_the_distance_is_in_units_of_how_much_a_voice_varies():
    # Blocks of 1.5 s at 0 and 2, and at 5 and 7: means 5 apart, and a variance of 4 x 1.5 / 2.
    four = Units(1.5 * np.array([[0.0], [2], [5], [7]]), np.full(4, 1.5), np.ones(4, bool))
    first = np.array([True, True, False, False])
    assert four.speaker(first).distance(four.speaker(~first)) == pytest.approx(25 / 3 - 2 / 3)


@pytest.mark.parametrize("offset", [0, 50])  # as an unknown accent or microphone adds
def test_each_turn_of_a_second_voice_is_found(offset):
    assert grouped("AaaaaaBbbbAaaaaaabbbbaaaa", offset=offset) == "0000001111000000011110000"


def test_two_other_voices_are_both_found():
    assert grouped("AaaaaaaaBbbbbbAaaaaaaaCcccc").replace("2", "1") == "000000001111110000000011111"


@pytest.mark.parametrize(
    "words",
    ["Aaaaa" * 20, "AaaaaaaaBbbAaaaaaaa", "AaaaaaBbbbb"],
    ids=["alone", "an exclamation", "too short to judge"],
)
def test_one_voice_is_kept_whole(words):
    assert set(grouped(words)) == {"0"}


def test_the_main_voice_is_the_one_that_speaks_most_in_the_attempt():
    own = speakers(units("AaaaaaBbbbbbbbb"), THRESHOLD)
    times = np.array([one.seconds for one in own])
    again, stranger = (speakers(units(voice * 12), THRESHOLD) for voice in "ac")
    assert main_speaker(own, times, [], THRESHOLD).seconds == 4.5
    assert main_speaker(own, times, stranger, THRESHOLD).seconds == 4.5
    assert main_speaker(own, times, again, THRESHOLD).seconds == 3


def test_a_halting_learner_who_begins_and_ends_outlasts_a_teacher():
    own = speakers(units("AAA" + "Bbbbbbbbb" + "AAA"), THRESHOLD)
    starts = np.array([0, 1, 2, *np.arange(3, 7.5, 0.5), 8, 9, 14])
    found = dict(
        zip((one.seconds for one in own), speaking_times(own, starts, starts + 0.5), strict=True)
    )
    assert found == {3: 1.5 * (3 + 0.5 + 0.5 + 0.5 + 2), 4.5: 4.5}
