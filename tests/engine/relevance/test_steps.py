import numpy as np
import pytest

from engine.formats.heads import StepThresholds
from engine.relevance.steps import Process

LIMITS = StepThresholds(
    sure=0, possible=-1.5, min_evidence=1, min_coverage=0.4, min_disorder=2, disorder_share=0.37
)
NOTES = ("pick", "dry, 2 weeks", "roast, 1.5 hours")


@pytest.mark.parametrize(
    "question",
    [
        "Describe it. Three steps. 1: pick. 2: dry, 2 weeks. 3: roast, 1.5 hours.",
        "Describe it.\n1. pick\n2. dry, 2 weeks\n3. roast, 1.5 hours",
        "Describe it: 1) pick; 2) dry, 2 weeks; 3) roast, 1.5 hours. You have a minute.",
        "Look at picture 1. STEP 1 - pick. STEP 2 - dry, 2 weeks. STEP 3 - roast, 1.5 hours.",
        "At 1:30 we start. (1) pick (2) dry, 2 weeks (3) roast, 1.5 hours",
    ],
)
def test_steps_are_read_as_teachers_write_them(question):
    assert Process.of(question) == Process(NOTES, is_cycle=False)


@pytest.mark.parametrize(
    "question", ["", "How is tea made?", "1: pick. 2: dry.", "1: 2: 3:", "2: dry. 3: roast. 4: bag"]
)
def test_a_question_without_three_numbered_notes_has_no_steps(question):
    assert Process.of(question) is None


def told(clauses, *, is_cycle=False, weak=(), coverage=0.5):
    """Each clause tells one of five steps, or none. A `weak` one only hints at it."""
    odds = np.full((5, len(clauses)), -4.0, np.float32)
    for place, step in enumerate(clauses):
        if step:
            odds[step - 1, place] = -1 if step in weak else 2
    steps = Process(tuple("abcde"), is_cycle).told(odds, coverage, LIMITS)
    return [step.told for step in steps], sum(not step.in_order for step in steps)


def test_steps_in_order_with_talk_between_them():
    assert told([0, 1, 2, 0, 3, 4, 5, 0]) == ([True] * 5, 0)


def test_an_opening_that_names_the_result_or_one_swap_is_no_disorder():
    assert told([5, 1, 2, 3, 4, 5]) == told([1, 3, 2, 4, 5]) == ([True] * 5, 0)


def test_reversed_steps_are_told_but_out_of_order():
    assert told([5, 4, 3, 2, 1]) == ([True] * 5, 4)


def test_only_a_cycle_may_begin_anywhere():
    assert told([3, 4, 5, 1, 2], is_cycle=True) == ([True] * 5, 0)
    assert told([3, 4, 5, 1, 2]) == ([True] * 5, 2)


def test_two_missing_steps_are_named_and_one_is_left_open():
    assert told([1, 2, 4])[0] == [True, True, False, True, False]
    assert told([1, 2, 4, 5])[0] == [True, True, None, True, True]


def test_a_hint_counts_only_in_its_place_and_in_the_right_process():
    assert told([1, 2, 3, 4, 5], weak=(2, 4))[0] == [True] * 5
    assert told([4, 1, 3, 5, 2], weak=(2, 4))[0] == [True, False, True, False, True]
    assert told([1, 2, 3, 4, 5], weak=(1, 2, 3, 4, 5))[0] == [False] * 5
    assert told([1, 2, 3, 4, 5], weak=(2, 4), coverage=0.3)[0] == [True, False] * 2 + [True]
