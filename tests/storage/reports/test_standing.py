from engine.feedback.sound_counts import SoundCount
from storage.reports import standing
from storage.reports.standing import MeanLevel
from tests.labelled import word
from tests.ui.attempts import answer, levelled, saved


def test_the_level_rolls_over_five_attempts_that_count():
    attempts = [levelled(2, 2), *(levelled(4, 2) for _ in range(5)), levelled(5, 5, on_topic=False)]
    levels = [level for _, level in standing.rolling([saved(2, {0: answer()}), *attempts[::-1]])]
    assert [level.score for level in levels] == [2, 2.5, 2.67, 2.75, 2.8, 3]
    assert levels[-1] == MeanLevel(3, (2.5, 3.5), 4, 2, count=5, scored_by=("",))


def test_a_rare_sound_that_is_mostly_wrong_outranks_a_common_one():
    words = [word("think", "TH")] * 3 + [word("so", "S")] * 4 + [word("so")] * 16
    words += [word("very", "V")] * 2 + [word("very", "V", issue="omitted")]
    words += [word("me", "M")] * 3 + [word("me")] * 40
    not_the_text = answer(*[word("zoo", "Z")] * 9).but(message="This did not sound like the text.")
    assert standing.hard_sounds([saved(2, {0: answer(*words), 1: not_the_text})]) == [
        SoundCount("TH", said=3, wrong=3, words=("think",)),
        SoundCount("S", said=20, wrong=4, words=("so",)),
    ]
