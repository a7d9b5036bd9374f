"""The text normaliser, on any text."""

import re

from hypothesis import given
from hypothesis import strategies as st

from engine.phones.lexicon import dictionary
from engine.text.readings import MAX_READINGS, readings, spoken_words

FIGURES = st.text("0123456789$£€.,:%°&s'’-thnd é", max_size=40)
TEXTS = st.text() | FIGURES


@given(TEXTS)
def test_every_reading_is_plain_words(text):
    for ways in map(readings, text.split()):
        assert len(ways) <= MAX_READINGS and all(ways)
        assert all(re.fullmatch(r"[a-z]+('[a-z]+)*|[a-z]\.", word) for way in ways for word in way)


@given(TEXTS)
def test_what_is_written_as_it_is_said_stays_so(text):
    assert spoken_words(" ".join(spoken_words(text))) == spoken_words(text)


@given(TEXTS, TEXTS)
def test_a_words_reading_does_not_depend_on_its_neighbours(one, other):
    assert spoken_words(f"{one} {other}") == spoken_words(one) + spoken_words(other)


@given(FIGURES)
def test_case_and_curly_quotes_change_nothing(text):
    assert spoken_words(text.upper().replace("’", "'")) == spoken_words(text)


@given(st.lists(st.integers(0, 10**15 - 1), min_size=2, max_size=2, unique=True))
def test_different_numbers_are_said_differently_in_words_that_the_dictionary_has(numbers):
    one, other = (spoken_words(f"{number:,}") for number in numbers)
    assert one != other
    assert set(one) <= dictionary().keys()
