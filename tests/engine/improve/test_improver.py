"""The checks, on planted rewrites."""

import pytest

from engine.attempt import Answer, Attempt
from engine.improve.changes import marked_changes
from engine.improve.improver import Improver, corrected
from engine.improve.passages import improvable, own_text, split_passages
from engine.result import AnswerResult, Assessment, Correction, Word
from tests.rewrites import BETTER, QUESTION, SAID, PlantedWriter

WHOLE = " ".join(SAID)
WRONG = BETTER[1].replace("market", "market in Leeds")


def result_of(*texts, **fields):
    answers = tuple(AnswerResult(transcript=text) for text in texts)
    return Assessment(**{"bundle": "b", "part": 3, "content": 2, "answers": answers} | fields)


def improved(rewrites, texts=(WHOLE,), gain=1.0, entailment=(1, 1), correct=(), progress=print):
    def score(attempt):
        changed = [one.transcript for one in attempt.answers] != list(texts)
        return result_of(content=2 + gain * changed)

    def corrections(text):
        found = [(said, better) for said, better in correct if said in text]
        return [Correction(said=said, better=better) for said, better in found]

    improver = Improver(PlantedWriter(rewrites), lambda *_: entailment, corrections, score)
    result = improver.improve(result_of(*texts), [QUESTION] * len(texts), progress)
    return [answer.improved for answer in result.answers]


def each(*second):
    return {SAID[0]: [BETTER[0]], SAID[1]: second, SAID[2]: [BETTER[2]]}


def test_a_passage_that_adds_a_fact_is_tried_again_and_else_stays_the_learners():
    assert improved(each(WRONG, BETTER[1])) == [" ".join(BETTER)]
    assert improved(each(WRONG, None)) == [" ".join([BETTER[0], SAID[1], BETTER[2]])]
    assert improved({SAID[0]: [BETTER[0]]}) == [None]


@pytest.mark.parametrize(
    "fault", [{"gain": 0}, {"gain": 3}, {"entailment": (0.4, 1)}, {"entailment": (1, 0.2)}]
)
def test_a_version_must_score_a_little_higher_and_mean_the_same(fault):
    assert improved(each(BETTER[1]), **fault) == [None]


def test_a_later_try_may_keep_the_topic_words_though_the_original_does_not_follow_from_it():
    short = "There's a market, and I go there on Saturday."
    for last, expected in ((BETTER[1], BETTER[1]), (short, None)):
        assert improved({SAID[1]: [None, last]}, SAID[1:2], entailment=(1, 0)) == [expected]


def test_a_new_word_needs_a_surer_verdict():
    new = BETTER[1].replace("a market", "a busy market")
    assert improved({SAID[1]: [new, BETTER[1]]}, SAID[1:2], entailment=(0.7, 1)) == [BETTER[1]]


def test_a_passage_that_was_cut_from_a_long_sentence_is_ended():
    assert improved(each(f"{BETTER[1][:-1]},".replace("There", "there"))) == [" ".join(BETTER)]


def test_a_version_is_mended_until_it_draws_no_correction():
    slip = each(BETTER[1].replace("sells", "sell"))
    assert improved(slip, correct=[("sell fresh", "sells fresh")]) == [" ".join(BETTER)]
    assert improved(slip, correct=[("fresh", "fresh")]) == [None]
    assert improved(slip, correct=[("sell fresh", "sells ten")]) == [None]


def test_a_correction_is_made_at_its_own_place():
    fixes = [Correction(said="he go", better="he goes", word=word) for word in (3, 6)]
    assert corrected("Did he go? (he go) and he go", fixes) == "Did he go? (he goes) and he goes"


def test_each_answer_is_judged_alone_and_progress_only_rises():
    shares = []
    found = improved(
        each(WRONG, WRONG), (*SAID, "Yes."), progress=lambda share, _: shares.append(share)
    )
    assert found == [BETTER[0], None, BETTER[2], None]
    assert (shares == sorted(shares), shares[0], shares[-1]) == (True, 0, 1)
    assert len(set(shares)) > 4


def test_content_is_scored_as_a_transcript_is(assessor):
    answer = Answer(question=QUESTION, transcript=WHOLE)
    result = assessor.assess(Attempt(answers=(answer,)), scores_only=True)

    def version(said, better):
        writer = PlantedWriter(dict(zip(said, ([one] for one in better), strict=True)))
        improver = Improver(
            writer, lambda *_: (1, 1), lambda _: (), lambda a: assessor.analyse(a).result
        )
        return improver.improve(result, [QUESTION])

    assert version(SAID, SAID) == result
    partly = (SAID[0], BETTER[1], SAID[2])
    assert version(SAID, partly).answers[0].improved == " ".join(partly)


def test_only_the_learners_own_words_are_rewritten():
    texts = "Go on please. I um like like my town. It boasts fine parks.".split()
    words = tuple(Word(text=text, other_voice=place < 3) for place, text in enumerate(texts))
    answer = AnswerResult(transcript=" ".join(texts), words=words, copied=(9, 10, 11, 12))
    assert own_text(answer) == "I like my town."


def test_the_work_is_bounded_and_no_model_loads_for_nothing(assessor, monkeypatch):
    long = " ".join(f"w{chr(97 + n % 26)}x{n}" for n in range(250))
    assert list(improvable(result_of(long, long, SAID[0], "Yes I do."))) == [0, 2]
    assert max(len(one.split()) for one in split_passages(long)) <= 40
    assert split_passages(f"My town? {SAID[0]} Yeah. {SAID[1]} I go.") == [
        SAID[0],
        f"{SAID[1]} I go.",
    ]
    monkeypatch.setattr(Improver, "load", None)
    for result in (result_of(WHOLE, part=2), result_of(WHOLE, content=None), result_of(long * 2)):
        assert assessor.improve(result, [QUESTION]) == result


def test_changes_are_marked_by_what_is_heard():
    answer = AnswerResult(transcript="Yesterday I go shop. It was um very shut.")
    assert marked_changes(answer) == []
    runs = marked_changes(answer.but(improved="Yesterday, I went to the shop, but it was shut."))
    assert [(run.said, run.better) for run in runs if run.is_changed] == [
        ("go", "went to the"),
        ("", "but"),
        ("very", ""),
    ]
    assert [run.better for run in runs[::2]] == ["Yesterday, I", "shop,", "it was", "shut."]
