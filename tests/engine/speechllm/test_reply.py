from hypothesis import given, strategies

from engine.marks.scale import LABELS
from engine.speechllm import reply as form
from engine.speechllm.excerpt import needing_work
from engine.speechllm.reply import Reply
from tests.labelled import any_findings, findings, word

EVERY = ("sentence", "word", "phone")


def replied(found, granularities=EVERY, rationale=""):
    slots, rows = form.slots(found.words, granularities), form.rows(found, found.words)
    reply = Reply(tuple(rows[slot.row] for slot in slots), form.notes(found), rationale)
    return reply, reply.text(slots)


def test_the_reply_is_labels_and_then_the_rationale():
    found = findings(word("I"), word("think,", "TH", score=2), accuracy="Average")
    assert replied(found, rationale="Why.")[1].splitlines() == [
        "Accuracy: Average",
        "Fluency: Good",
        "Prosody: Good",
        "Words: I/Excellent THINK/Bad",
        "Phones: AY/Excellent TH/Bad IH/Excellent NG/Excellent K/Excellent",
        'Notes: accuracy Average, fluency Good, prosody Good; "think" /TH/.',
        "Rationale: Why.",
    ]
    assert replied(found, ["word"])[1].startswith("Words: I/Excellent THINK/Bad\nNotes")


@given(any_findings, strategies.sets(strategies.sampled_from(EVERY), min_size=1), strategies.text())
def test_a_reply_always_parses(found, granularities, rationale):
    reply, text = replied(found, granularities | {"word"}, f"{rationale}\nWords: X/Good")
    assert Reply.parse(text) == reply


def test_a_long_answer_is_cut_to_the_phrases_that_need_work():
    words = [word(text) for text in "a b c d e f g h i j k l m n o p q r market".split()]
    words[0], words[10] = word("think", "TH"), word("very", "V", score=1)
    chosen = needing_work(findings(*words))
    assert [w.text for w in chosen] == ["think", "b", "c", "i", "j", "very", "l", "m", "market"]


PIECES = ["\n", "Words:", "Fluency: ", "Notes:", "Rationale: ", "/", " ", "Good", "Worst", "A"]


@given(strategies.lists(strategies.sampled_from(PIECES) | strategies.text(max_size=3)).map("".join))
def test_whatever_a_model_writes_is_parsed_into_what_it_wrote(text):
    reply = Reply.parse(text)
    assert all(reply.labels.count(label) <= text.count(label) for label in reply.labels)
    assert set(reply.labels) <= set(LABELS)
    assert text.endswith(reply.rationale) and reply.notes in text
