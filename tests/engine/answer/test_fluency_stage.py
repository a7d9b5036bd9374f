"""The fluency stage and the feedback after it, on planted speech."""

from dataclasses import astuple
from types import SimpleNamespace

import pytest

from engine.answer.analysis import AnswerAnalysis
from engine.answer.fluency import with_fluency, with_fluency_measures
from engine.bundle import Bundle
from engine.feedback import rationale
from engine.feedback.check import faults, only_judged
from engine.feedback.findings import Findings
from engine.feedback.relabel import WordLabel, relabelled
from engine.feedback.tips.choice import with_tips
from engine.phones.labels import timed
from engine.result import AnswerResult, Assessment, LeftOut, Rating
from engine.speechllm import reply
from tests import planted
from tests.labelled import word

ANCHORS = Bundle.open().casa.delivery.fluency
RATERS = Rating(score=9, label="Excellent")
FIRST, SECOND = "we walked to the", "market with my sister"
TEACHER = "... um good morning ... ... everybody ..."


def analysis(said, other=None, *, read=False):
    """`other` has the places of somebody else's words, among those that are not fillers."""
    speech = planted.speech(said)
    times = [timed(one, speech.sounds) for one in speech.words if one.entry.text != "um"]
    words = [word(one.text).but(start=one.start, end=one.end) for one in times]
    left_out = []
    if other:
        start, end = words[other[0]].start, words[other[-1]].end
        left_out = [LeftOut(start=start, end=end, reason="other_voice")]
        for n in other:
            words[n] = times[n].but(other_voice=True)
    result = AnswerResult(
        accuracy=RATERS, fluency=RATERS, prosody=RATERS, words=words, left_out=left_out
    )
    own = [one for one in words if not one.other_voice]
    return AnswerAnalysis(result, "", own, SimpleNamespace(speech=speech), is_read_aloud=read)


def assessed(*answers, anchors=ANCHORS):
    answers = with_fluency(answers, anchors)
    result = Assessment(bundle="b", part=3, answers=[answer.result for answer in answers])
    result = with_fluency_measures(result, answers, anchors)
    return with_tips(result, [answer.words for answer in answers], [""] * len(answers))


@pytest.mark.parametrize("read", [False, True])
def test_a_left_out_stretch_is_no_pause_no_speech_and_no_filler(read):
    (counted,) = with_fluency([analysis(f"{FIRST} {TEACHER} {SECOND}", read=read)], ANCHORS)
    assert (len(counted.result.pauses), len(counted.result.fillers)) == (3, 1)

    whole = analysis(f"{FIRST} {TEACHER} {SECOND}", range(4, 7), read=read)
    cut, plain = with_fluency([whole, analysis(f"{FIRST} {SECOND}", read=read)], ANCHORS)
    assert (cut.result.pauses, cut.result.fillers, cut.result.silence_ratio) == ((), (), 0)
    assert cut.result.words_per_second == pytest.approx(plain.result.words_per_second, abs=0.05)
    expected = plain.timing()
    assert cut.timing().seconds == pytest.approx(expected.seconds, abs=0.03)
    assert astuple(cut.timing().counts) == pytest.approx(
        (expected.counts.syllables, expected.counts.talking, 0, 2, 0, 0, 0, 0), abs=0.03
    )


@pytest.mark.parametrize(
    ("said", "other"),
    [
        (f"{TEACHER} {FIRST} {SECOND}", range(3)),
        (f"{FIRST} {TEACHER} {SECOND}", range(4, 7)),
        (f"{FIRST} {SECOND} {TEACHER}", range(8, 11)),
    ],
)
def test_no_long_stop_is_blamed_on_the_learner_even_after_a_teachers_label(said, other):
    result = assessed(analysis(said, other))
    place, first = next(pair for pair in enumerate(result.answers[0].words) if pair[1].label)
    label = WordLabel(answer=0, place=place, text=first.text, start=first.start, label="Good")
    assert (result.answers[0].pauses, result.answers[0].fillers) == ((), ())
    for one in (result, relabelled(result, [label])):
        assert not [tip for tip in one.feedback.tips if "stop" in tip.text]


def test_the_learners_own_pause_beside_it_still_counts():
    result = assessed(analysis(f"we ... ... walked to the {TEACHER} {SECOND}", range(4, 7)))
    assert len(result.answers[0].pauses) == 1
    assert any('2.0 seconds after "we"' in tip.text for tip in result.feedback.tips)


def test_the_attempts_measures_pool_its_answers():
    result = assessed(analysis(f"{FIRST} {SECOND}"), analysis(f"{FIRST} ... {SECOND}"))
    each = [*result.answers, result]
    assert [one.fluency_measures.run_length.value for one in each] == [10, 5, 6.67]


def test_a_reading_and_an_older_bundle_keep_the_raters_scores():
    said = f"{FIRST} ... {SECOND}"
    for result in (assessed(analysis(said, read=True)), assessed(analysis(said), anchors=None)):
        (answer,) = result.answers
        assert (answer.fluency, answer.prosody) == (RATERS, RATERS)
        assert (answer.fluency_measures, result.fluency_measures) == (None, None)


@pytest.mark.parametrize(("said", "judged"), [("yes i do", 1), (f"{FIRST} {SECOND}", 2)])
def test_feedback_says_nothing_of_what_was_not_judged(said, judged):
    result = assessed(analysis(said))
    findings = Findings.of_result(result)
    assert list(findings.labels) == ["accuracy", "fluency"][:judged]
    assert bool(result.feedback.strength) == (judged == 2)

    composed = rationale.compose(findings)
    assert ("smooth" in composed, "rhythm" in composed) == (judged == 2, False)
    assert list(faults(composed, findings)) == []
    written = f"{composed} Your rhythm and tone were quite natural."
    assert list(faults(written, findings)) == ["prosody was not judged"]
    assert only_judged(written, findings) == composed
    assert len(reply.rows(findings, [])) == 3
