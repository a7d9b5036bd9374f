import pytest

from engine.research.names import without_names


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Did BEN or Zoë go to Ana's park?", "Did X or X go to X's park?"),
        ("Will you help Will Cole? Will Cole needs it.", "Will you help X X? X X needs it."),
        ("Mark, mark the map for Mr. Brown.", "X, mark the map for X. X."),
        ("Ana is late. what does amy say?", "X is late. what does X say?"),
        ("TELL ME ABOUT LOPEZ", "TELL ME ABOUT X"),
        ("Ask 山田", "Ask X"),
    ],
)
def test_names_are_masked_wherever_they_stand(text, masked):
    assert without_names(text) == masked


def test_an_ordinary_question_is_left_alone():
    text = "Don't you study English on Monday? First, say why I shouldn't.\nWhat's the best way?"
    assert without_names(text) == text
