import math

import numpy as np
import pytest

from engine.marks.statistics import RESAMPLES, bootstrap_rows, interval, pcc


def test_pearson_is_as_worked_by_hand_and_undefined_where_a_side_does_not_vary():
    assert pcc([1, 2, 3], [1, 3, 2]) == pytest.approx(0.5)
    assert all(math.isnan(pcc(*pair)) for pair in [([0.1] * 3, [1, 2, 3]), ([1], [2]), ([], [])])


def test_a_speaker_is_resampled_whole():
    resamples = list(bootstrap_rows(["a", "b", "a"]))
    assert len(resamples) == RESAMPLES
    assert {tuple(rows) for rows in resamples} == {(0, 1, 2), (0, 0, 2, 2), (1, 1)}


def test_an_interval_leaves_out_resamples_with_no_figure():
    assert interval("x", np.array([np.nan, *range(101)])) == {"x_low": 2.5, "x_high": 97.5}
    assert interval("x", np.array([np.nan])) == {}
