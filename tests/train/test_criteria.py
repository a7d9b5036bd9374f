"""The criteria's fits, on planted measures."""

import numpy as np
import pytest

from engine.language.measures import lift
from train.criteria.norms import MeasuredText, content_weights, fit_norms, without_word_choice


@pytest.fixture(scope="module")
def texts():
    """Accuracy shows what CASA missed, at 0.2 of a level for each standard deviation."""
    random = np.random.default_rng(0)
    each = zip(random.uniform(1, 5.5, 2000), *random.normal(size=(2, 2000)), strict=True)
    return [
        MeasuredText(
            plain,
            100,
            {"accuracy": plain + 0.5 * hidden, "word_levels": 0.1 * plain + 0.2 * noise},
            plain + 0.2 * hidden - 0.1 * noise,
        )
        for plain, hidden, noise in each
    ]


def test_the_planted_norm_and_weights_come_back(texts):
    norms = fit_norms(texts)
    assert np.ravel(norms["accuracy"].usual) == pytest.approx([1, 1, 5.5, 5.5], abs=0.05)
    assert norms["accuracy"].spread == pytest.approx(0.5, abs=0.03)
    found = content_weights(texts, norms, ["accuracy", "word_levels"])
    assert found == pytest.approx({"accuracy": 0.2, "word_levels": 0}, abs=0.02)


def test_plainer_words_leave_a_criterion_where_it_was(texts):
    norms = fit_norms(texts)
    hard = MeasuredText(4.0, 100, {"accuracy": 4, "word_levels": 0.7})
    plain = MeasuredText(3.4, 100, {"accuracy": 4, "word_levels": 0.2})
    weights = without_word_choice({"accuracy": 0.2}, [(hard, plain)], norms)
    before, after = (text.plain + lift(weights, text.deviations(norms)) for text in (hard, plain))
    assert after == pytest.approx(before, abs=0.001)
