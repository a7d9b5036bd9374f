import pytest

from engine.feedback.relabel import WordLabel, relabelled
from engine.result import Feedback, Tip
from tests.labelled import word
from tests.school import reading, said


def label(place, text, name):
    return WordLabel(answer=0, place=place, text=text, start=place, label=name)


def test_the_feedback_and_the_figures_follow_the_teachers_labels():
    answer = said("I think cats swim", "TH").but(percent_correct=75, words_correct_per_minute=90)
    feedback = Feedback(rationale='"think" was wrong.', tips=[Tip(text='Practise "think".')])
    result = reading(answer).but(feedback=feedback)
    assert relabelled(result, [label(1, "other", "Good"), label(0, "I", "Excellent")]) is result

    cleared = relabelled(result, [label(1, "think", "Good")])
    (answer,) = cleared.answers
    assert (answer.percent_correct, answer.words_correct_per_minute) == (100, 120)
    assert (answer.words[1].issue, answer.words[1].phones[0].label) == (None, "Good")
    assert "think" not in repr(cleared.feedback)

    faulted = relabelled(result, [label(1, "think", "Good"), label(3, "swim", "Bad")])
    assert (faulted.answers[0].percent_correct, faulted.feedback.tips[0].words) == (75, ("swim",))
    assert '"swim"' in faulted.feedback.rationale


@pytest.mark.parametrize(
    ("text", "start", "kept"),
    [("think,", 1, True), ("Think", 1.04, True), ("thinks", 1, False), ("think", 1.3, False)],
)
def test_a_label_outlives_new_punctuation_but_not_a_new_word(text, start, kept):
    assert label(1, "think", "Good").is_for(0, 5, word(text, start=start)) == kept
