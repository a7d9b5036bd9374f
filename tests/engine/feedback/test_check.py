import pytest
from hypothesis import given, settings, strategies

from engine.feedback.check import faults
from engine.feedback.rationale import compose, for_learners, on_single_answers
from engine.result import AnswerResult, Rating
from tests.labelled import any_findings, findings, word

ANSWER = findings(
    word("Think", "TH", score=2),
    word("very", "V", score=3),
    word("milk", "L", score=5),
    word("red", "R", score=6),
    word("market"),
    word("very"),
    fluency="Bad",
)
OPENING, FAULT = "Your pronunciation was mostly clear.", 'In "Think", practise the /θ/ sound.'
SLOW = "Your fluency needs a lot of work."


def test_a_true_rationale_in_other_words_passes():
    text = 'Your words were good, but the /θ/ in "think" and the /v/ in "very" were weak. '
    text += '"market" was excellent! It was difficult to keep a smooth pace. Keep going.'
    assert list(faults(text, ANSWER)) == []
    assert list(faults(f"{OPENING} {FAULT} {SLOW}", ANSWER)) == []


@pytest.mark.parametrize(
    ("more", "why"),
    [
        ('Practise the word "thought".', "was not in the answer"),
        ('Practise the word "market".', '"market" was not as claimed'),
        ('You said "milk" well.', '"milk" was not as claimed'),
        ('You said "very" well.', '"very" was not as claimed'),  # only the second time
        ('You skipped "milk".', '"milk" was not as claimed'),
        ('"red" was hard to understand.', '"red" was not as claimed'),
        ('In "milk", practise the /k/ sound.', "/k/ was not as claimed"),
        ('In "milk", practise the /θ/ sound.', "/θ/ was not as claimed"),
        ("Practise the /z/ sound.", "/z/ was not as claimed"),
        ("Your /θ/ was good.", "/θ/ was not as claimed"),
        ("Your rhythm was excellent.", "prosody was Good"),
        ("Your rhythm was not natural.", "prosody was Good"),
        ("You spoke smoothly.", "fluency was Bad"),
        ("Your fluency was terrible and needs a lot of work.", "may not say"),
        ("Your level is a good C1.", "may not say"),
        ('I like "market".', "cannot be checked"),
        ("You deserve full marks.", "cannot be checked"),
        ('Practise "milk.', "may not say"),
        (FAULT, "repeats"),
        ("Your rhythm was good and", "unfinished"),
    ],
)
def test_one_false_sentence_fails_it(more, why):
    assert why in " ".join(faults(f"{OPENING} {FAULT} {SLOW} {more}", ANSWER))


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (f"{OPENING} {SLOW}", "three worst"),
        (f'{OPENING} Practise the word "red". {SLOW}', "three worst"),
        (f"{OPENING} {FAULT}", "fluency was Bad"),
        (f"{OPENING} {FAULT} Your fluency needs some work.", "fluency was Bad"),
        ("", "unfinished"),
    ],
)
def test_vagueness_is_no_pass(text, why):
    assert why in " ".join(faults(text, ANSWER))


@settings(max_examples=200)
@given(any_findings, strategies.randoms())
def test_every_composed_rationale_is_true(found, random):
    assert list(faults(for_learners(compose(found, random.choice), found), found)) == []


def test_a_learner_reads_their_own_spelling_and_ipa():
    assert for_learners(compose(ANSWER), ANSWER).startswith(
        f'{OPENING} In "Think", the /θ/ sound was not clear. In "very", the /v/ sound'
    )


def test_one_poor_answer_is_not_hidden_by_the_others():
    good, poor = (AnswerResult(accuracy=Rating(score=0, label=label)) for label in ("Good", "Bad"))
    said = on_single_answers([good, poor, poor.but(message="Not the text")], ANSWER)
    assert [sentence[:26] for sentence in said] == [
        "Answer 2 was hard to follo",
        "This feedback leaves out a",
    ]
