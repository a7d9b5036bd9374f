"""Tips, the strength and the rationale of a free answer, from planted criteria."""

import pytest

from engine.feedback.check import faults
from engine.feedback.content_findings import ContentFindings
from engine.feedback.findings import Findings
from engine.feedback.rationale import with_rationale
from engine.feedback.relabel import WordLabel, relabelled
from engine.feedback.tips.choice import with_tips, with_tips_revised
from engine.feedback.wording import data
from engine.result import (
    AnswerResult,
    Assessment,
    Correction,
    Criteria,
    Criterion,
    Feedback,
    Quote,
    Tip,
)
from storage.attempts.doubts import overruled
from tests.labelled import word
from tests.school import answer, wrong_in

TEXT = (
    "My aunt keep bees. She sell honey. I think villages are best. The air is good. "
    "We have garden, although it is rather narrow."
)
CLAUSE = f'Use the passive, like this: "{data("language")["clauses"]["passive"]["example"]}"'
NEXT = {"grammar": CLAUSE, "vocabulary": "Use B1 words.", "coherence": "Link.", "task": "Say why."}
ARTICLE = Correction(said="have garden", better="have a garden", word=17, kind="article", rule="A.")
VERBS = (
    Correction(said="aunt keep", better="aunt keeps", word=1, kind="agreement", rule="Add -s."),
    Correction(said="She sell", better="She sells", word=4, kind="agreement", rule="It needs -s."),
)


def quote(text, level):
    place = len(TEXT[: TEXT.index(text)].split())
    return Quote(text=text, answer=0, word=place, note="", level=level)


QUOTES = {
    "vocabulary": [quote("honey", "A2"), quote("narrow", "B1")],
    "coherence": [quote("although", "B1")],
}


def profile(quotes=QUOTES, **scores):
    """Each criterion of content is at 2.5, unless it is given."""
    return Criteria(
        **{
            name: Criterion(score=score, next_level=NEXT.get(name), quotes=quotes.get(name, ()))
            for name, score in (dict.fromkeys(NEXT, 2.5) | scores).items()
        }
    )


def scored(criteria, *corrections, wrong=None, **more):
    """With `wrong`, it was spoken, and those phones were wrong."""
    one = AnswerResult(transcript=TEXT)
    if wrong is not None:
        each = enumerate(TEXT.split())
        one = answer(*(word(text, *wrong_in(text, wrong), start=n / 2) for n, text in each))
        one = one.but(transcript=TEXT)
    fields = {"content": 2.5, "on_topic": True, "criteria": criteria, "answers": [one]} | more
    result = with_tips(Assessment(bundle="b", part=3, **fields), [one.words], ["Why?"])
    if corrections:
        result = with_tips_revised(result.but(answers=(one.but(corrections=corrections),)))
    return with_rationale(result)


def texts(result):
    return [tip.text for tip in result.feedback.tips]


@pytest.mark.parametrize(
    ("weakest", "text"),
    [
        ("task", 'You said "I think villages are best". Say why.'),
        ("coherence", 'You said "My aunt keep bees. She sell honey". Link.'),
        ("vocabulary", 'You said "The air is good". Try a more exact word than "good"'),
    ],
)
def test_the_first_tip_is_the_weakest_criterions_and_quotes_the_learner(weakest, text):
    first, *others = scored(profile(**{weakest: 2})).feedback.tips
    assert (first.criterion, first.text[: len(text)]) == (weakest, text)
    assert len({weakest, *(tip.criterion for tip in others)}) == 3


def test_no_sentence_is_quoted_twice_and_no_level_is_named():
    result = scored(profile(grammar=2))
    quoted = [" ".join(tip.words) for tip in result.feedback.tips if tip.words]
    assert texts(result)[0].endswith(CLAUSE)
    assert len(set(quoted)) == len(quoted) > 1
    assert "B1" not in repr(scored(profile(vocabulary=2)).feedback)


def test_an_overused_word_gets_others_to_try_at_any_level():
    worn = {"vocabulary": [quote("good", None).but(is_good=False)]}
    (text,) = texts(scored(profile(worn, **dict.fromkeys(NEXT, 4.5))))
    assert text.startswith('You said "good" many times. Sometimes try "excellent"')


def test_general_advice_on_words_is_only_for_the_weakest_criterion():
    one = AnswerResult(transcript='We grow beans. My uncle said "never". They sell well.')
    weakest, second = (scored(profile({}, vocabulary=2, task=n), answers=[one]) for n in (3, 1.5))
    assert "three new words" in texts(weakest)[0]
    assert "new words" not in str(texts(second))
    assert "\"We grow beans. My uncle said 'never'\"" in " ".join(texts(second))


def test_an_advanced_speaker_gets_no_advice_that_fits_everybody():
    assert texts(scored(profile(**dict.fromkeys(NEXT, 4.5)))) == []


def test_a_mistake_made_twice_comes_before_one_made_once():
    assert texts(scored(profile(grammar=2), ARTICLE, *VERBS))[0] == (
        'You made the same kind of mistake twice. You said "aunt keep". Say "aunt keeps". Add -s. '
        'Also change "She sell" to "She sells".'
    )
    one_sound = scored(profile(pronunciation=2), *VERBS, wrong=["TH"])
    assert [tip.criterion for tip in one_sound.feedback.tips[:2]] == ["grammar", "pronunciation"]


def test_two_wrong_words_are_not_the_same_mistake():
    unlike = [one.but(kind="word_choice") for one in VERBS]
    assert texts(scored(profile(grammar=2), *unlike))[0].startswith('You said "aunt keep".')


def test_a_correction_gets_a_tip_though_grammar_is_the_strongest():
    assert "have a garden" in texts(scored(profile(grammar=3, task=2), ARTICLE))[1]


def test_the_corrections_replace_the_general_advice_on_mistakes():
    criteria = profile(grammar=2)
    criteria = criteria.but(grammar=criteria.grammar.but(next_level="Check your verbs."))
    assert texts(scored(criteria))[0].startswith('Check your verbs. Start with "')
    assert "Check your verbs" not in str(texts(scored(criteria, *VERBS)))


def test_words_that_were_read_out_are_never_quoted():
    read = AnswerResult(transcript=TEXT, copied=range(7, 24))
    feedback = scored(profile(task=2), answers=[read]).feedback
    assert "honey" in repr(feedback)
    assert not any(word in repr(feedback) for word in ("villages", "narrow", "although"))


def test_the_strength_is_notable_and_not_in_a_mistake_or_the_weakest_criterion():
    criteria = profile(vocabulary=2.7, grammar=2)
    assert scored(criteria).feedback.strength == 'You used good words, such as "narrow".'
    mended = Correction(said="rather narrow", better="rather thin", word=22)
    assert "although" in scored(criteria, mended).feedback.strength
    assert scored(profile(coherence=2), mended).feedback.strength == "You kept to the topic."


def test_a_transcripts_rationale_speaks_of_content_alone():
    feedback = scored(profile(vocabulary=2.7, grammar=2), ARTICLE, *VERBS).feedback
    assert (feedback.source, feedback.on_content) == ("composed", feedback.rationale)
    assert feedback.rationale == (
        "You kept to the topic. Your vocabulary was stronger than your grammar. "
        'You used good vocabulary, such as "narrow". Check your grammar in "aunt keep".'
    )


def test_the_speechllms_sentences_are_kept_apart_from_the_composed_ones():
    result, written = scored(profile(), wrong=[]), "Your pronunciation was good."
    feedback = with_rationale(result, written).feedback
    assert (feedback.source, feedback.rationale) == (
        "speechllm",
        f"{written} {feedback.on_content}",
    )
    assert not list(
        faults(feedback.rationale, Findings.of_result(result), ContentFindings.of(result))
    )
    for more in ("Your grammar was good.", 'You said "The" well.'):
        assert with_rationale(result, f"{written} {more}").feedback.source == "composed"


@pytest.mark.parametrize(
    ("claim", "why"),
    [
        ("Your grammar was stronger than your vocabulary.", "not stronger"),
        ("Your vocabulary was stronger than your linking of ideas.", "not stronger"),
        ("Your grammar and vocabulary were about equal.", "not equal"),
        ('You used good vocabulary, such as "magnificent".', "does not show"),
        ('You used good vocabulary, such as "although".', "does not show"),
        ('Check your grammar in "The air is good".', "does not show"),
        ('You used good grammar in "aunt keep".', "weakest"),
        ("Your vocabulary was excellent.", "cannot be checked"),
        ("You kept to the topic.", "not done"),
        ("Your pronunciation was good.", "not judged"),
    ],
)
def test_a_false_claim_about_content_fails_the_check(claim, why):
    result = scored(profile(vocabulary=2.7, grammar=2), *VERBS, on_topic=None)
    assert why in " ".join(faults(claim, None, ContentFindings.of(result)))


def test_a_false_sentence_in_the_data_file_is_not_shown(monkeypatch):
    monkeypatch.setitem(
        data("rationale")["content"], "stronger", "Your {other} was better than {one}."
    )
    rationale = scored(profile(vocabulary=2.7, grammar=2)).feedback.rationale
    assert ("better than" in rationale, "narrow" in rationale) == (False, True)


def test_overruling_gives_the_feedback_of_the_restored_criteria():
    whole = profile(task=2, vocabulary=3)
    held = profile(**dict.fromkeys(NEXT, 1))
    held = held.but(task=held.task.but(next_level="Answer the question."))
    result = scored(held, on_topic=False, criteria_if_overruled=whole)
    assert [tip.about_task for tip in result.feedback.tips] == [True, False, False]
    assert overruled(result).feedback == scored(whole, on_topic=None).feedback


def passed(result):
    place = TEXT.split().index("think")
    label = WordLabel(answer=0, place=place, text="think", start=place / 2, label="Good")
    return relabelled(result, [label])


def test_a_teachers_label_changes_only_what_is_said_of_the_sound():
    criteria = profile(pronunciation=4.5)
    before, clear = (scored(criteria, *VERBS, wrong=wrong) for wrong in (["TH"], []))
    assert "/θ/" in before.feedback.rationale
    assert texts(passed(before)) == texts(clear)
    assert passed(before).feedback.on_content == before.feedback.on_content


def test_an_old_result_keeps_its_tips_on_content_under_a_teachers_label():
    old = ['Practise /θ/ in "think".', "You said 24 words. Next time, try to say about 80."]
    result = scored(None, wrong=["TH"]).but(feedback=Feedback(tips=[Tip(text=one) for one in old]))
    assert texts(passed(result)) == old[1:]
    assert passed(result).feedback.on_content is None
