import re

import pytest
from engine.feedback.tips.content import next_steps

from engine.feedback.tips.choice import advise
from engine.feedback.tips.pronunciation import by_sound
from engine.feedback.wording import data
from engine.phones.lexicon import dictionary
from engine.result import AnswerResult, Assessment
from engine.text.arpabet import PHONE_IDS
from engine.text.readings import spoken_words
from tests.labelled import findings, word
from tests.speech import RICH, SIMPLE


def advised(*words, part=2, labels=None, **assessment):
    answer = AnswerResult(words=words, transcript=" ".join(word.text for word in words))
    result = Assessment(bundle="b", part=part, answers=[answer], **assessment)
    return advise(result, findings(*words, **labels or {}), [words])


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
        (None, ("think",)),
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
    (tip,) = advised(*steadily("one two three four five six", step=1.14)).tips
    assert tip.text.startswith("You said 60 words a minute. Try for about 80.")


def test_no_fault_is_invented():
    feedback = advised(*steadily("the library opens at nine"))
    assert (feedback.tips, feedback.strength) == ((), "You read every word correctly.")
    feedback = advised(*steadily(RICH), part=3, content=4.6, delivery=5.0)
    assert feedback.tips == ()
    assert feedback.strength.startswith('You used linking words, such as "even though"')


def test_no_strength_is_invented():
    poor = dict.fromkeys(("accuracy", "fluency", "prosody"), "Worst")
    assert advised(word("think", "TH"), word("so", issue="omitted"), labels=poor).strength is None


def test_only_real_linking_words_are_praised():
    feedback = advised(*steadily("my next holiday is my first time in spain"), part=3)
    assert "linking" not in feedback.strength


def test_the_weaker_side_comes_first():
    words = [word("think", "TH", start=-1), *steadily(SIMPLE)]

    def first(**assessment):
        return advised(*words, part=3, **assessment).tips[0].text

    assert first(content=1.9, delivery=3.0).startswith("You said 25 words. To move your content")
    assert first(content=3.0, delivery=2.0).startswith("Practise /θ/")


@pytest.mark.parametrize(
    ("text", "part", "content", "expected"),
    [
        (
            "we go home " * 5,
            3,
            1.2,
            ["A2, try to say about 50", "A2, give a reason", '"but" or "also"'],
        ),
        ("we go home because we can " * 15, 3, 2.0, ['B1, join your ideas with "for example"']),
        ("it is very good so very new " * 15, 5, 4.5, ['"very" 30 times']),
        ("then we mix the flour " * 3 + "and wait for the bread " * 15, 4, 2.0, ['"after that"']),
        ("thank you very much and good morning " * 15, 5, 4.5, []),
        ("we say this again " * 30 + "because but", 3, None, []),
        ("however we go although it rains because we can " * 12, 3, 3.0, []),
    ],
)
def test_content_gets_a_next_step_from_this_answer(text, part, content, expected):
    tips = list(next_steps(spoken_words(text), part, 1, content))
    assert len(tips) == len(expected)
    assert all(words in tip.text for words, tip in zip(expected, tips, strict=True))


def test_a_content_tip_aims_above_the_level_and_agrees_with_the_tip_on_pace():
    said = spoken_words("we go home " * 10)
    assert "B1, try to say about 80" in next(next_steps(said, 3, 1, 2.0, score=2.5)).text
    assert (
        "Next time, try to say about 50"
        in next(next_steps(said, 3, 1, 2.0, score=3.5, pace=60)).text
    )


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
