from engine.result import AnswerResult, Contour, Stretch, Word
from ui.timeline import HEIGHT, MARGIN, in_order, tune

WORDS = (Word(text="I", start=1, end=1.2), Word(text="do"), Word(text="go", start=4, end=4.3))


def test_hesitations_stand_among_the_words():
    answer = AnswerResult(
        words=WORDS, pauses=(Stretch(start=2, end=4),), fillers=(Stretch(start=1.4, end=2),)
    )
    assert [kind for kind, _ in in_order(answer)] == ["word", "word", "filler", "pause", "word"]


def test_a_higher_voice_is_drawn_higher_and_breaks_where_it_stops():
    drawn = tune(AnswerResult(pitch=Contour(step=0.1, hertz=(100, None, 200))))
    assert [int(line.split(",")[-1]) for line in drawn.lines] == [HEIGHT - MARGIN, MARGIN]


def test_a_result_stored_without_pitch_has_no_tune():
    assert tune(AnswerResult(words=WORDS)) is None
