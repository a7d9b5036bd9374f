from dataclasses import asdict

import pytest

from engine.fluency.clauses import inside_clauses
from engine.fluency.counts import count
from engine.fluency.repeats import written_repeats
from engine.result import Stretch
from tests.labelled import spoken


@pytest.mark.parametrize(
    ("text", "inside"),
    [
        ("I went to the. | Park", 1),
        ("I went to, | the park", 1),
        ("Then we. | Left", 1),
        ("it rained and... | we left", 1),
        ("I like... | dogs", 1),
        ("The city. | Is very good", 1),
        ("a friend, | of mine", 1),
        ("I like | dogs", 1),
        ("we went on—the | park", 1),
        ("we bought, | apples", 0.5),
        ("I like dogs. | Cats are boring", 0),
        ("i like dogs | because they play", 0),
        ("I like dogs | My sister likes cats", 0),
        ("I like | my sister", 1),
        ("Last week, | my friend came", 0),
        ("Yes, I do. | It's fun", 0),
        ("I like it. | Of course I do", 0),
        ("I like it. | Is it far", 0),
    ],
)
def test_the_words_overrule_the_punctuation(text, inside):
    before, after = (side.split() for side in text.split("|"))
    assert inside_clauses(before + after)[len(before)] == inside


@pytest.mark.parametrize(
    ("text", "first_tries"),
    [
        ("I, I, I think so", ["I,", "I,"]),
        ("we went to we went to Rome", ["we went to"]),
        ("he go he goes home", ["he go"]),
        ("he is he was in a the park", ["he is", "a"]),
        ("I like dogs. I like dogs. I like dogs.", ["I like dogs."] * 2),
        ("I like my dog. My dog is very very big. Big dogs are fun", []),
        ("I think I will go to the end of the road", []),
        ("call 5 5 5", []),
    ],
)
def test_repeats_and_repairs_are_found_and_plain_english_is_not(text, first_tries):
    words = text.split()
    assert [" ".join(words[n] for n in one) for one in written_repeats(words)] == first_tries


def test_counts_by_hand():
    words = spoken("my 1.0 brother works. 2.0 he he 0.1 likes it")
    found = count(words, fillers=[Stretch(start=0.5, end=0.9)])
    assert asdict(found) == pytest.approx(
        {
            "syllables": 7,  # without the first "he"
            "talking": 6 * 0.3 + 0.1,
            "paused": 3,
            "runs": 3,
            "clause_pauses": 1,
            "clause_paused": 1,
            "fillers": 1,
            "repeats": 1,
        }
    )


def test_a_gap_near_the_shortest_pause_counts_in_part():
    runs = [count(spoken(f"the {gap} dog")).runs for gap in (0.18, 0.24, 0.26, 0.32)]
    assert runs == pytest.approx([1, 1.42, 1.58, 2], abs=0.01)


def test_a_pause_inside_a_written_word_is_found():
    (word,) = spoken("cat")
    times = [(0, 0.1), (1.1, 1.2), (1.2, 1.3)]
    phones = [p.but(start=a, end=b) for p, (a, b) in zip(word.phones, times, strict=True)]
    found = count([word.but(end=1.3, phones=phones)])
    assert (found.talking, found.clause_paused) == pytest.approx((0.3, 1))


def test_a_repeat_counts_once_whether_it_is_written_or_heard_or_both():
    heard = [Stretch(start=0.4, end=0.6)]
    assert count(spoken("I 1.0 I went"), restarts=heard).repeats == 1
    assert count(spoken("I 1.0 went"), restarts=heard).repeats == 1


def test_a_filler_in_a_given_transcript_is_no_syllable():
    found = count(spoken("I um went"))
    assert (found.syllables, found.fillers) == (2, 1)


def test_a_word_that_does_not_count_takes_its_pause_and_filler_with_it():
    words, filler = spoken("we 1.0 like 2.0 dogs"), Stretch(start=0.5, end=0.9)
    found = count(words, [True, False, True], fillers=[filler])
    assert (found.syllables, found.paused, found.fillers) == pytest.approx((2, 2, 0))
