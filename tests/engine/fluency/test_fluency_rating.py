from dataclasses import replace

import pytest
from pydantic import ValidationError

from engine.bundle import Bundle
from engine.feedback.tips.flow import on_free_speech
from engine.feedback.tips.habits import on_hesitation
from engine.fluency import rating
from engine.fluency.counts import FluencyCounts, count
from engine.formats.heads import FluencyScale
from tests.labelled import measured, spoken, typical
from train.recipe import load_recipe

ANCHORS = Bundle.open().casa.delivery.fluency


def score(counts):
    return rating.score(counts, ANCHORS)


def test_the_starter_has_its_recipes_anchors_and_the_paper_has_none():
    assert load_recipe("starter").casa.delivery == Bundle.open().casa.delivery
    assert load_recipe("paper").casa.delivery.fluency is None


def test_a_scale_that_lacks_a_measure_is_refused():
    fields = ANCHORS.model_dump()
    del fields["measures"]["fillers"]
    with pytest.raises(ValidationError, match="expected the measures"):
        FluencyScale(**fields)


@pytest.mark.parametrize(("level", "fluency"), [(0, 4), (1, 6), (2, 8), (3, 9.5)])
def test_a_typical_speaker_gets_their_level(level, fluency):
    assert score(typical(level)) == pytest.approx(fluency, abs=0.1)


@pytest.mark.parametrize(
    "more", ["talking", "paused", "runs", "clause_pauses", "clause_paused", "fillers", "repeats"]
)
def test_more_of_any_hesitation_scores_lower(more):
    counts = typical(1)
    assert score(replace(counts, **{more: 1.5 * getattr(counts, more)})) < score(counts) - 0.02


def test_the_same_pauses_cost_more_inside_clauses():
    between = "I live in a village. 0.7 My brother works in the city. 0.7 We visit him by train. "
    inside = "I live in a 0.7 village. My brother works in 0.7 the city. We visit him by train. "
    scores = [score(count(spoken(text * 3))) for text in (between, inside)]
    assert scores[0] - scores[1] > 0.7


def test_a_clear_speaker_who_is_mostly_silent_is_not_good():
    assert score(FluencyCounts(syllables=100, talking=25, paused=29.3, runs=13)) < 6.5


def test_halting_speech_gains_little_from_speed():
    slow = typical(0)
    twice = {name: getattr(slow, name) / 2 for name in ("talking", "paused", "clause_paused")}
    assert score(replace(slow, **twice)) < 4.7


def test_a_few_words_show_no_fluency_unless_the_other_answers_do():
    few, quick = typical(3, syllables=3), typical(3, syllables=8)
    assert rating.of_answer(few, few, ANCHORS) is None
    assert rating.of_answer(quick, quick, ANCHORS).score < 7.5
    assert rating.of_answer(quick, quick, ANCHORS, by_raters=9).score > 8
    assert rating.of_answer(few, few + typical(0), ANCHORS).label == "Average"
    assert rating.of_answer(few, few + typical(2), ANCHORS).label == "Good"
    assert rating.of_answer(typical(0), typical(0) + typical(3), ANCHORS).label == "Bad"


def test_each_measure_stands_beside_the_next_levels():
    rates = [measured(typical(level)).articulation_rate for level in range(4)]
    assert [(rate.value, rate.next_level) for rate in rates] == [
        (3.3, 3.9),
        (3.9, 4.9),
        (4.9, 5.2),
        (5.2, None),
    ]


def on_flow(said, measures=None, label=None):
    return on_free_speech(said, measures, label, list(on_hesitation(said, measures)))


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"clause_pauses": 30}, 'middle of an idea. One stop came after "we we went to".'),
        ({"repeats": 30}, 'started again. You said "we we went".'),
        ({"runs": 60, "clause_pauses": 0, "fillers": 0, "repeats": 0}, "longer groups"),
    ],
)
def test_the_tip_is_on_what_holds_fluency_down(changes, words):
    measures = measured(replace(typical(1), **changes))
    (tip,) = on_flow([spoken("we we went to 0.5 town")], measures, "Average")
    assert words in tip.text


def test_a_fluent_speaker_and_one_slip_get_no_tip():
    slow = [spoken("one 0.5 two 0.5 three 0.5 four 0.5 five")]
    assert on_flow(slow)
    assert not on_flow(slow, measured(typical(3)), "Excellent")
    assert not on_flow([], measured(replace(typical(2, 20), repeats=1)), "Good")
