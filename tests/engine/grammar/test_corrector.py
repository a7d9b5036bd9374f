"""From edits to the pairs that a learner reads. The edits are planted."""

import pytest
import torch
from hypothesis import given, strategies

from engine.formats.heads import Tags
from engine.grammar import corrector
from engine.grammar.edits import (
    KEEP,
    OTHER,
    Edit,
    changed,
    is_needless,
    passages,
    tokenise,
    with_articles,
)
from engine.grammar.network import Tagged
from engine.grammar.proposals import EditProposal, confident_edits, propose
from train.grammar.evaluation import applied
from train.grammar.tags import edits, tagged


@pytest.fixture(scope="module")
def correct(assessor):
    def correct(text, planted):
        with pytest.MonkeyPatch.context() as patch:
            proposals = [EditProposal(edit, 1.0) for edit in sorted(planted, key=lambda e: e.start)]
            patch.setattr(corrector, "propose", lambda *_: [proposals])
            return assessor.explainer._corrector.correct(text)

    return correct


@pytest.mark.parametrize(
    ("said", "better", "pairs"),
    [
        (
            "Well, he go there every day.",
            "Well, he goes there every day.",
            ["he go there every day"],
        ),
        ("Teacher is late.", "The teacher is late.", ["Teacher is late"]),
        ("Japanese like fish.", "The Japanese like fish.", ["Japanese like fish"]),
        ("OK. The life is hard.", "OK. Life is hard.", ["The life is hard"]),
        ("Yes, I like. So go.", "Yes, I like it. So go.", ["I like"]),
        ("HE GO.", "HE GOES.", ["HE GO"]),
        ("Maybe will go.", "Maybe I will go.", ["Maybe will go"]),
        ("He buy two book.", "He bought two books.", ["He buy two book"]),
        ("I go. Then, I go.", "I go. Then, I went.", ["Then, I go"]),
    ],
)
def test_a_pair_is_short_and_can_be_found(correct, said, better, pairs):
    corrections = correct(said, edits(said, better))
    assert [pair.said for pair in corrections] == pairs
    assert applied(said, corrections) == better == said.replace(pairs[0], corrections[0].better)


texts = strategies.lists(strategies.sampled_from("we go to the The shop shops , . 12".split()))


@given(texts, texts)
def test_pairs_change_words_and_keep_the_punctuation(correct, said, meant):
    said = " ".join(["So", *said])
    planted = {edit for edit in edits(said, " ".join(["So", *meant])) if edit.start < edit.end}
    tokens = [token.word for token in tokenise(said)]
    for edit in sorted(planted, key=lambda edit: -edit.start):
        tokens[edit.start : edit.end] = edit.words
    assert [token.word for token in tokenise(applied(said, correct(said, planted)))] == tokens


def test_tags_are_learned_from_words_alone():
    example = tagged(
        "yesterday he buy apple and two Book", "Yesterday, he bought an apple and two books."
    )
    assert example.before == [KEEP, KEEP, KEEP, "a", KEEP, KEEP, KEEP]
    assert example.change == [KEEP, KEEP, "<VBD>", KEEP, KEEP, KEEP, "<NNS>"]


def test_forms_and_articles_are_real_english():
    assert [changed(w, "<NNS>") for w in ("child", "zorblat", "books")] == [
        ("children",),
        None,
        None,
    ]
    assert [with_articles(["a"], w)[0] for w in ("hour", "university", "8")] == ["an", "a", "an"]


def test_two_ways_to_mend_one_thing_are_not_both_taken():
    tags = Tags(before=(KEEP, OTHER, "a"), change=(KEEP, OTHER, "<NNS>"))
    before, change = torch.tensor([1.0, 0, 0]).repeat(2, 1, 3, 1)
    before[0, 1], change[0, 2] = torch.tensor([0.5, 0, 0.5]), torch.tensor([0.6, 0, 0.4])
    found = propose(lambda _: Tagged(before.log(), change.log()), tags, [tokenise("buy new car")])
    assert found == [[EditProposal(Edit(1, 1, ("a",)), 0.5)]]


@pytest.mark.parametrize(
    ("said", "better", "needless"),
    [
        ("and he have it", "and she has it", True),
        ("it is more quiet", "it is quiet", True),
        ("it is more better", "it is better", False),
        ("I saw he", "I saw him", False),
        ("I go to university", "I go to the university", True),
        ("I go to station", "I go to the station", False),
    ],
)
def test_who_is_meant_and_idioms_are_left_alone(said, better, needless):
    assert [is_needless(edit, tokenise(said)) for edit in edits(said, better)] == [needless]


def test_a_long_text_is_cut_at_its_sentences():
    tokens = tokenise("One two three four five six. " * 20 + "word " * 100)
    assert [(cut.start, cut.stop) for cut in passages(tokens)] == [
        (0, 77),
        (77, 140),
        (140, 220),
        (220, 240),
    ]


def test_one_doubtful_edit_is_shown_only_beside_other_signs_of_mistakes():
    doubtful, faint = EditProposal(Edit(0, 1, ("a",)), 0.6), EditProposal(Edit(5, 6, ()), 0.3)
    assert confident_edits([doubtful], threshold=0.5, min_mistakes=0.85) == []
    assert confident_edits([doubtful, faint], threshold=0.5, min_mistakes=0.85) == [doubtful.edit]
