import numpy as np
import pytest

from engine.marks.adjustment import Adjustment, AdjustmentLine, AdjustmentTrial, MarkPair


def marked(seed, shift, learners=30, each=1):
    """The model errs by 0.3 for each learner, and the teacher marks in half steps."""
    random = np.random.default_rng(seed)
    levels = np.repeat(random.uniform(2, 4, learners), each)
    model = levels + np.repeat(random.normal(0, 0.3, learners), each)
    marks = np.round(2 * (model + shift + np.repeat(random.normal(0, 0.35, learners), each))) / 2
    return [
        MarkPair(str(n // each), *pair) for n, pair in enumerate(zip(model, marks, strict=True))
    ]


def test_a_line_worked_out_by_hand():
    # The shifts are 0 and -1, so the tilt is -1 / (2 + 2) about their mean of -0.5.
    line = AdjustmentLine.fit([MarkPair("a", 2, 2), MarkPair("b", 4, 3)])
    assert [line(score) for score in (1, 2, 3, 4, 5)] == [1, 1.75, 2.5, 3.25, 4.25]


def test_the_ceiling_moves_with_the_levels():
    line = AdjustmentLine(scores=(2, 4), shifts=(-0.5, -0.5))
    adjustment = Adjustment(line=line, bundle_fingerprint="", ceiling=4.25, teacher="")
    assert [adjustment.level(score) for score in (4, 4.3, 5.5)] == ["B1+", *["B2 or above"] * 2]


@pytest.mark.parametrize(("shift", "low", "high"), [(0, 0, 0.03), (-0.5, 0.95, 1)])
def test_a_strict_teacher_is_followed_and_chance_is_not(shift, low, high):
    assert (
        low
        <= np.mean([AdjustmentTrial.of(marked(seed, shift)).gains for seed in range(100)])
        <= high
    )


def test_many_marks_of_a_few_learners_are_no_more_evidence_than_those_learners():
    assert (
        np.mean([AdjustmentTrial.of(marked(seed, 0, 8, each=6)).gains for seed in range(100)])
        <= 0.05
    )
    assert (
        AdjustmentTrial.of(marked(0, -1, 7, each=6))
        is AdjustmentTrial.of(marked(0, -1, 24))
        is None
    )
