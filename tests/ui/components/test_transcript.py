import pytest

from engine.result import AnswerResult, Correction, Stretch, Word
from storage.attempts.word_fixes import with_fix
from ui.components.transcript import in_order


def words(text):
    return tuple(Word(text=word) for word in text.split())


def test_hesitations_stand_among_the_words():
    answer = AnswerResult(
        words=(Word(text="I", start=1, end=1.2), Word(text="do"), Word(text="go", start=4, end=5)),
        pauses=(Stretch(start=2, end=4),),
        fillers=(Stretch(start=1.4, end=2),),
    )
    assert [shown.kind for shown in in_order(answer)] == ["word", "word", "filler", "pause", "word"]


def test_corrections_stand_where_they_belong():
    answer = AnswerResult(
        words=words("He go to the school, and I have dog and he go"),
        corrections=(
            Correction(said="He go to the school", better="He goes to school", word=0),
            Correction(said="I have dog", better="I have a dog", word=6),
            Correction(said="he go", better="he goes", word=10),
        ),
    )
    line = " ".join(
        f"+{shown.item}" if shown.kind == "better" else "-" * shown.struck + shown.item.text
        for shown in in_order(answer)
    )
    assert line == "He -go +goes to -the school, and I have +a dog and he -go +goes"


@pytest.mark.parametrize(
    ("place", "meant", "fixed"),
    [(1, " think. ", "I think, so."), (1, "", "I so."), (2, "so too", "I sink, so too.")],
)
def test_a_fix_keeps_the_punctuation(place, meant, fixed):
    assert with_fix(words("I sink, so."), place, meant) == fixed
