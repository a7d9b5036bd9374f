import pytest

from tests.speech import say

SAID = "My cat has a little mouse and a big nose, and all her fur is white."


@pytest.fixture(scope="module")
def heard(assess):
    (answer,) = assess(say(SAID)).answers
    assert answer.words[5].text == "mouse"
    return answer


def test_a_fixed_word_is_scored_as_what_was_meant_and_no_other_label_moves(assess, heard):
    meant = heard.transcript.replace("mouse", "mouth")
    (fixed,) = assess(say(SAID), meant=meant).answers
    word = fixed.words[5]
    assert (fixed.transcript, word.misheard, word.issue) == (meant, "mouse", "mispronounced")
    assert (word.phones[-1].phone, word.phones[-1].heard) == ("TH", "S")
    assert (fixed.words[:5], fixed.words[6:]) == (heard.words[:5], heard.words[6:])


def test_a_word_that_was_never_said_earns_nothing(assess, heard):
    meant = heard.transcript.replace("big", "extraordinarily cosmopolitan").replace("all ", "")
    (fixed,) = assess(say(SAID), meant=meant).answers
    assert [word.text for word in fixed.words] == meant.split()
    assert [word.text for word in fixed.words if word.issue] == ["extraordinarily", "cosmopolitan"]


def test_new_punctuation_and_capitals_change_no_label(assess, heard):
    meant = heard.transcript.replace("mouse and", "mouse. And").replace("cat", "Cat,")
    (fixed,) = assess(say(SAID), meant=meant).answers
    pairs = zip(heard.words, meant.split(), strict=True)
    assert list(fixed.words) == [word.but(text=text) for word, text in pairs]
