from engine import feedback
from engine.phones.arpabet import PHONE_IDS
from engine.result import AnswerResult, Assessment, Phone, Rating, Word

GOOD = Rating(score=7, label="Good")


def word(text, start, weak=None):
    phones = [Phone(phone="IH", score=2, label="Excellent")]
    if not weak:
        return Word(
            text=text, start=start, end=start + 0.3, score=9.5, label="Excellent", phones=phones
        )
    phones.append(Phone(phone=weak, score=0.5, label="Bad"))
    return Word(
        text=text,
        start=start,
        end=start + 0.3,
        score=4,
        label="Average",
        issue="mispronounced",
        phones=phones,
    )


def composed(*words):
    answer = AnswerResult(words=words, accuracy=GOOD, fluency=GOOD)
    return feedback.compose(Assessment(bundle="b", part=2, answers=(answer,)), [words])


def test_tips_name_this_learners_words_and_sounds():
    result = composed(
        word("Very", 0, "V"), word("think,", 0.3, "TH"), word("thin", 3, "TH"), word("it", 3.3, "T")
    )
    assert [(tip.phone, tip.words) for tip in result.tips] == [
        ("TH", ("think", "thin")),
        (None, ("think",)),
        ("V", ("Very",)),
    ]
    assert result.tips[0].text.startswith('Practise /θ/ in "think" and "thin".')
    assert "2.4 seconds" in result.tips[1].text
    assert '"Very"' in result.rationale


def test_no_fault_is_invented():
    result = composed(*(word("it", n * 0.3) for n in range(8)))
    assert result.tips == ()
    assert '"' not in result.rationale


def test_every_phone_has_advice():
    assert set(feedback.sounds()) >= set(PHONE_IDS)
    assert feedback.advice(Phone(phone="AH", stress=0, score=0, label="Bad"))["ipa"] == "ə"
