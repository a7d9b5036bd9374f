import numpy as np
import pytest

from engine.phones.alignment import align
from engine.phones.arpabet import BLANK, CLASSES, PHONE_IDS
from engine.phones.evidence import rivals
from engine.phones.lexicon import look_up


def planted(frames):
    """Log probabilities that spell out `frames`: phones, "-" for blank, "." for a silent blank."""
    names = frames.split()
    log_probs = np.full((len(names), CLASSES), -12, np.float32)
    log_probs[range(len(names)), [PHONE_IDS.get(name, BLANK) for name in names]] = 0
    return log_probs, np.array(names) != "."


def aligned(text, frames):
    return align(look_up(text, None), *planted(frames), skip_cost=5)


def test_the_planted_path_comes_back():
    see, it = aligned("see it", ". . S S - - IY - . . . . . - IH T . .")
    assert see.marks == ((2, 4), (6, 7))
    assert it.marks == ((14, 15), (15, 16))
    assert see.spans == ((2, 5), (5, 8))
    assert it.spans == ((13, 15), (15, 16))


@pytest.mark.parametrize("vowel", ["IY", "AY"])
def test_the_pronunciation_that_was_said_is_chosen(vowel):
    (word,) = aligned("either", f"- {vowel} - DH ER -")
    assert word.phones[0] == f"{vowel}1"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("see — big dogs", [True, False, False, True]),
        ("we all see dogs", [False, False, True, True]),
        ("see dogs " + "run " * 40, [True, True] + [False] * 40),
    ],
)
def test_words_that_were_not_said_are_left_out(text, said):
    words = aligned(text, "- - - S IY - - - - - D AA G Z - - -")
    assert [bool(word.marks) for word in words] == said


def test_a_long_reading():
    words = aligned("see dogs " * 300, "S IY - D AA G Z - " * 300)
    assert [word.marks[0][0] for word in words[::2]] == list(range(0, 2400, 8))


@pytest.mark.parametrize(
    ("frames", "best"), [("IH", PHONE_IDS["IH"]), ("IY", PHONE_IDS["IY"]), ("-", BLANK)]
)
def test_rivals_name_what_was_said(frames, best):
    log_probs, _ = planted(f"- SH - {frames} - P -")
    phones = np.array([PHONE_IDS[phone] for phone in ("SH", "IH", "P")])
    odds = rivals(phones, np.array([(1, 2), (3, 4), (5, 6)]), log_probs)
    odds[1, [phones[0], phones[2]]] = -np.inf  # these mean that it was left out, too
    assert odds.argmax(axis=1).tolist() == [phones[0], best, phones[2]]
