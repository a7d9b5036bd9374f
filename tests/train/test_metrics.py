import math

import numpy as np
import pytest

from train.metrics import Tally


def test_figures_pool_the_speakers_and_pass_over_gaps():
    tally = Tally()
    tally.add("a", [("hit", True), ("hit", True), ("word", (1, 1)), ("word", (2, 3))])
    tally.add("b", [("hit", False), ("word", (3, 2)), ("word", (9, math.nan))])
    assert tally.figures() == pytest.approx({"hit": 2 / 3, "word_pcc": 0.5, "word_mse": 2 / 3})
    assert tally.of({"a"}).figures()["hit"] == 1


def test_an_interval_counts_speakers_and_not_words():
    tally = Tally()
    for speaker in range(100):
        tally.add(str(speaker), [("hit", speaker % 2)] * 50)
    interval = tally.intervals(["hit"])
    reach = 1.96 * np.sqrt(0.25 / 100)
    assert interval == pytest.approx({"hit_low": 0.5 - reach, "hit_high": 0.5 + reach}, abs=0.015)
