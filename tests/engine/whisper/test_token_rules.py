import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.whisper.token_rules import TokenRules

# Five words, the end, "no timestamps", and then 60 times.
END, FIRST, SIZE = 5, 7, 67
RULES = TokenRules(END, FIRST, never=[4])


def allowed(written, ban=0):
    logits = np.where(np.arange(SIZE) < FIRST, 10, 0).astype(np.float32)
    return set(np.flatnonzero(RULES.chances(logits, written, ban)).tolist())


def test_text_lies_between_two_times():
    assert allowed([]) == set(range(FIRST, FIRST + 51))
    assert allowed([20]) == allowed([20, 1, 30, 30]) == {0, 1, 2, 3, END}
    assert allowed([20, 1]) == {0, 1, 2, 3, END, *range(21, SIZE)}
    assert allowed([20, 1, 30]) == {END, *range(30, SIZE)}


def test_many_unlikely_times_outweigh_one_likelier_word():
    logits = np.zeros(SIZE, np.float32)
    logits[0] = 2
    assert RULES.chances(logits, [FIRST, 1]).argmax() > FIRST


def test_only_what_would_repeat_a_run_is_banned():
    written = [20, 0, 1, 2, 3, 0, 1, 2]
    assert allowed(written) - allowed(written, ban=4) == {3}


@given(st.integers(0, 10**6), st.sampled_from([0, 4]))
def test_whatever_the_odds_a_token_can_be_written_and_time_never_runs_back(seed, ban):
    random, written = np.random.default_rng(seed), []
    for _ in range(30):
        chances = RULES.chances(random.normal(0, 20, SIZE).astype(np.float32), written, ban)
        assert chances.sum() == pytest.approx(1, abs=1e-4)
        if chances.argmax() == END:
            break
        written.append(int(chances.argmax()))
    times = [token for token in written if token >= FIRST]
    assert times == sorted(times) and 4 not in written
