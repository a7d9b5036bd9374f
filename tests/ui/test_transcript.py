import re
from itertools import pairwise

import pytest

from engine.feedback.flow import on_flow
from engine.result import AnswerResult, Correction, Stretch, Word
from storage.people.person import Person
from tests.labelled import word
from tests.ui.attempts import answer, saved
from ui import views
from ui.components.transcript import in_order, with_fix


def words(text):
    return tuple(Word(text=word) for word in text.split())


def test_hesitations_stand_among_the_words():
    answer = AnswerResult(
        words=(Word(text="I", start=1, end=1.2), Word(text="do"), Word(text="go", start=4, end=5)),
        pauses=(Stretch(start=2, end=4),),
        fillers=(Stretch(start=1.4, end=2),),
    )
    assert [piece.kind for piece in in_order(answer)] == ["word", "word", "filler", "pause", "word"]


def test_corrections_stand_where_they_belong():
    answer = AnswerResult(
        words=words("He go to the school, and I have dog and he go"),
        corrections=(
            Correction(said="He go to the school", better="He goes to school", word=0),
            Correction(said="I have dog", better="I have a dog", word=6),
            Correction(said="he go", better="he goes", word=10),
        ),
    )
    shown = " ".join(
        f"+{piece.item}" if piece.kind == "better" else "-" * piece.struck + piece.item.text
        for piece in in_order(answer)
    )
    assert shown == "He -go +goes to -the school, and I have +a dog and he -go +goes"


@pytest.mark.parametrize(
    ("place", "meant", "fixed"),
    [(1, " think. ", "I think, so."), (1, "", "I so."), (2, "so too", "I sink, so too.")],
)
def test_a_fix_keeps_the_punctuation(place, meant, fixed):
    assert with_fix(words("I sink, so."), place, meant) == fixed


@pytest.mark.parametrize(("part", "counts"), [(3, ["2", "2"]), (2, ["2"])])
def test_a_result_page_counts_pauses_as_its_tip_does(part, counts):
    starts = (0, 1.7, 4.2, 7.2)  # gaps of 1.2, 2 and 2.5 seconds
    said = tuple(word("so").but(start=start, end=start + 0.5) for start in starts)
    silences = tuple(Stretch(start=a.end, end=b.start) for a, b in pairwise(said))
    attempt = saved(part, {0: answer(*said).but(pauses=silences)})
    page = views.render("more", attempt=attempt, model=None, person=Person("id", "Ana"))
    tip = next(on_flow([said])).text
    caption = re.search(r'<p class="quiet">([^<]*words a minute[^<]*)', page)[1]
    assert re.findall(r"(\d+) long (?:stop|pause)", f"{tip} {caption}") == counts
