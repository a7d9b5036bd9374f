import re

import pytest

from engine.feedback.tips.choice import with_tips
from engine.feedback.tips.pronunciation import by_sound
from engine.feedback.wording import data
from engine.marks import scale
from engine.phones.lexicon import dictionary
from engine.result import AnswerResult, Assessment, Rating, Stretch
from engine.text.arpabet import PHONE_IDS
from tests.labelled import spoken, word

WALK = "we walked along the river to the old market and bought some fresh bread for our lunch"


def advised(*words, part=2, score=7, **more):
    rating = Rating(score=score, label=scale.label(score, scale.SENTENCE_STEPS))
    answer = AnswerResult(
        words=words,
        transcript=" ".join(word.text for word in words),
        accuracy=rating,
        fluency=rating,
        **more,
    )
    said = [word for word in words if word.start is not None]
    return with_tips(Assessment(bundle="b", part=part, answers=[answer]), [said], [""]).feedback


def steadily(text, step=0.35):
    return [word(text, start=n * step) for n, text in enumerate(text.split())]


def test_a_sound_that_goes_wrong_again_gets_a_drill_and_comes_first():
    feedback = advised(
        word("Very", "V", score=1, start=0),
        word("think,", "TH", start=0.3),
        word("thin", "TH", start=3),
        word("it", "T", start=3.3),
    )
    assert [(tip.phone, tip.words) for tip in feedback.tips] == [
        ("TH", ("think", "thin")),
        (None, ("thin",)),
        ("V", ("Very",)),
    ]
    drill, pause, once = (tip.text for tip in feedback.tips)
    assert drill == (
        'Practise /θ/ in "think" and "thin". Put your tongue between your teeth and blow softly, '
        "as in 'three'. Then practise with 'three', 'nothing' and 'mouth'."
    )
    assert "2.4 seconds" in pause
    assert "Then practise" not in once
    assert feedback.strength == "You read the text from start to end, and skipped nothing."


def test_a_slow_pace_gets_its_figure_and_a_goal():
    (tip,) = advised(*steadily("one two three four five six", step=1.14), score=5).tips
    assert tip.text.startswith("You read 60 words a minute. Try for about 80.")


def test_no_fault_is_invented():
    feedback = advised(*steadily("the library opens at nine"))
    assert (feedback.tips, feedback.strength) == ((), "You read every word correctly.")


def test_no_strength_is_invented():
    assert advised(word("think", "TH"), word("so", issue="omitted"), score=1).strength is None


@pytest.mark.parametrize("text", ["I am 25", "it is the one", "she was seventeen"])
def test_a_number_or_a_small_word_is_never_praised(text):
    words = [one.but(phones=word("twenty").phones) for one in steadily(text)]
    assert advised(*words, part=1).strength is None
    assert advised(*words, word("today", start=2), part=1).strength.startswith('You said "today"')


@pytest.mark.parametrize(("step", "praised", "slowed"), [(0.4, 1, 0), (0.3, 0, 0), (0.25, 0, 1)])
def test_only_a_moderate_pace_is_praised_and_a_hurried_one_is_slowed(step, praised, slowed):
    feedback = advised(*steadily(WALK, step), part=3)
    assert ("good speed" in feedback.strength) == praised
    assert sum("Slow down" in tip.text for tip in feedback.tips) == slowed


def test_a_reader_is_told_to_practise_the_hard_word_and_may_rest_at_a_full_stop():
    (tip,) = advised(*spoken("we went home. 2 then we had 1.6 spaghetti for our lunch")).tips
    assert tip.text.startswith('You stopped for 1.6 seconds before "spaghetti".')
    for_readers = (lines for key, lines in data("tips")["fluency"].items() if "reading" in key)
    assert not re.search("think|idea|plan|answer", str(list(for_readers)), re.IGNORECASE)


@pytest.mark.parametrize(("count", "tips"), [(2, 0), (3, 1)])
def test_fillers_get_a_tip_once_they_are_a_habit(count, tips):
    words = steadily(WALK, 0.5)
    fillers = [Stretch(start=one.end, end=one.end + 0.1) for one in words[4 : 4 + count]]
    found = [tip for tip in advised(*words, part=3, fillers=fillers).tips if '"um"' in tip.text]
    opening = 'We heard "um" or "er" 3 times. One came after "walked along the river".'
    assert [(tip.criterion, tip.text[: len(opening)]) for tip in found] == [
        ("fluency", opening)
    ] * tips


def test_stress_is_taught_on_words_and_not_on_figures():
    year = word("twenty", issue="stress", start=0).but(text="20")
    (tip,) = advised(year, word("hotel", issue="stress", start=0.3)).tips
    assert tip.text.startswith('In "hotel", make the second syllable longer')


def test_a_wrong_sound_that_makes_another_word_still_counts():
    words = [word("both", issue="replaced").but(heard=heard) for heard in ("boss", "cat", "bath")]
    assert [(sound, [p.heard for _, p in each]) for sound, each in by_sound(words).items()] == [
        ("TH", ["S"])
    ]


def test_every_sound_has_advice_and_words_that_hold_it():
    assert set(data("sounds")) >= set(PHONE_IDS)
    for sound, advice in data("sounds").items():
        for example in advice["practise"]:
            phones = " ".join(dictionary()[example][0])
            assert re.search(rf"\b{sound}\d?\b", phones), (sound, example)
