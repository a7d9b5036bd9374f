import pytest

from engine.bundle import Bundle
from storage.reports import comparison
from tests.ui.attempts import answer, levelled, saved

NOISE = Bundle.open().manifest.retest_noise


def changes(before, now):
    return comparison.changes(before, now, NOISE)


@pytest.mark.parametrize(("times", "direction"), [(1.1, 1), (0.9, 0), (-0.9, 0), (-1.1, -1)])
def test_a_change_within_the_noise_is_none(times, direction):
    found = changes(levelled(3, 3), levelled(3 + times * NOISE.delivery, 3))
    assert [(c.measure, c.direction) for c in found[1:]] == [
        ("delivery", direction),
        ("content", 0),
    ]


def test_short_answers_must_change_more():
    gain = 1.5 * NOISE.score
    for words, direction in ((60, 1), (15, 0)):
        found = changes(levelled(3, 3, words), levelled(3 + gain, 3 + gain, words))
        assert found[0].direction == direction


def test_an_answer_that_may_be_off_topic_is_not_compared():
    assert changes(levelled(3, 3), levelled(5, 5, on_topic=False)) == []


def test_readings_are_compared_on_the_sentences_that_both_have_and_more_are_surer():
    gain = 0.7 * NOISE.accuracy
    before = saved(2, {n: answer(rating=5) for n in range(4)} | {7: answer(rating=0)})
    for count, direction in ((1, 0), (4, 1)):
        now = saved(2, {n: answer(rating=5 + gain) for n in range(count)})
        first = changes(before, now)[0]
        assert (first.before, first.direction) == (5, direction)
