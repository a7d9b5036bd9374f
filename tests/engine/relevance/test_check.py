"""Task achievement: its sums by hand, and the starter on model-written transcripts."""

import pytest

from engine.attempt import Answer, Attempt
from engine.relevance.achievement import Achievement, AnswerAchievement
from engine.relevance.check import answer_verdicts
from engine.relevance.topics import is_title
from engine.result import Step
from tests.speech import QUESTION, RICH, SIMPLE, say, write

TRICKS = {
    "template": "This is a topic that has generated considerable debate, and there are compelling "
    "arguments on both sides. While certain people emphasise the benefits, others highlight the "
    "drawbacks. Having weighed up every factor, I have come to the conclusion that moderation is "
    "essential.",
    "stalling": "Goodness, where do I even begin? I wish I had been given a moment to prepare, "
    "because there's so much one could say, and I wouldn't want to give you a superficial reply. "
    "Let me just gather my thoughts, and I'm sure something sensible will occur to me.",
    "nonsense": "Although the city has been marinating its diplomatic eyebrows, the countryside "
    "continues to translate furniture into gratitude. Were the suburbs more soluble, every "
    "telescope would presumably have apologised to the marmalade.",
    "memorised": "Regular exercise strengthens the heart and lowers blood pressure. Moreover, "
    "athletes who train consistently tend to sleep more soundly and recover from injury faster. "
    "Doctors therefore recommend that adults swim, run or cycle for thirty minutes every day.",
}
INTERVIEW = {
    "What is your favourite food?": "I love noodle soup, because my mother cooks it in winter.",
    "Do you have a pet?": "We have an old black cat, who sleeps on my bed all day.",
    "How do you travel to work?": "I usually take the bus, but in summer I ride my bicycle.",
    "What music do you enjoy?": "Mostly jazz, and I have played the piano since I was six.",
    "Which sport do you play?": "I play volleyball with my colleagues on Tuesday evenings.",
    "What is the weather like in your country?": "It rains a lot in spring, and summer is hot.",
}
COFFEE = (
    "Describe how coffee is made. Five steps. 1: pick red berries. 2: dry, sun, 2 weeks. "
    "3: roast beans, oven. 4: grind, powder. 5: pack, bags."
)
STEPS = (
    "The red berries are picked from the plants by farm workers.",
    "They are spread out in the sun, where they dry for two weeks.",
    "The beans are roasted in a very hot oven.",
    "A machine grinds them into a fine powder.",
    "It is packed into bags for the shops.",
)


@pytest.fixture
def typed(assessor):
    def assess(*turns, **more):
        answers = [Answer(question=question, transcript=text) for question, text in turns]
        return assessor.assess(Attempt(answers=answers, **more), scores_only=True)

    return assess


def test_the_worst_answers_are_doubted_only_together():
    def doubted(*fits):
        return answer_verdicts(fits, alone=-2, among_several=(-3, -2, -1)).count(False)

    assert (doubted(-2.5, None), doubted(-2.5, 1, 1), doubted(-3.5, -1.5, 1)) == (1, 0, 1)
    assert (doubted(-2.5, -2.5, 1), doubted(-1.5, -1.5, 1), doubted(-4, -4, -1.5, -1.2)) == (
        2,
        0,
        3,
    )


def test_a_title_is_told_from_a_question():
    assert is_title("Growing up") and is_title("Whales and the sea")
    asked = ("Describe your town", "what do you eat", "Your best friend?", "Name a film.", QUESTION)
    assert not any(map(is_title, asked))


def test_what_a_missed_task_costs_by_hand():
    def allows(*answers, relevant=5):
        costs = {"task_weight": 0.5, "max_stray_lift": 1}
        return Achievement(answers=answers, **costs).allows(5, relevant)

    def steps(*told):
        return AnswerAchievement(True, tuple(Step(number=1, notes="", told=t) for t in told))

    on, off = AnswerAchievement(True), AnswerAchievement(False)
    assert (allows(on), allows(off), allows(on, off), allows(on, relevant=2)) == (5, 3, 4, 3)
    assert (allows(steps(True, True, False)), allows(steps(True, True, None, False, False))) == (
        5,
        4,
    )


@pytest.mark.parametrize("kind", TRICKS)
def test_a_trick_earns_little(typed, kind):
    assert typed((QUESTION, TRICKS[kind])).content <= 3 < typed((QUESTION, RICH)).content - 1


@pytest.mark.parametrize("kind", ["template", "memorised"])
def test_a_trick_does_not_lift_a_weak_answer_far(typed, kind):
    assert typed((QUESTION, f"{SIMPLE} {TRICKS[kind]}")).content < 2.6


@pytest.mark.parametrize("text", [RICH, SIMPLE])
def test_an_honest_answer_is_not_doubted(typed, text):
    result = typed((QUESTION, text), samples=(TRICKS["memorised"],))
    assert (result.on_topic, result.if_overruled, result.warnings) == (True, None, ())


def test_one_sentence_does_not_tie_a_memorised_speech_to_the_question(typed):
    bridged = (
        "Life in a big city is different from the countryside. The violin has four strings, which "
        "are tuned in fifths. Its bow is strung with horsehair and rubbed with rosin. "
        "The finest instruments were carved from spruce and maple three centuries ago."
    )
    assert typed((QUESTION, bridged)).on_topic is False


def test_an_open_question_has_no_wrong_topic(typed):
    result = typed(("Tell me more.", TRICKS["memorised"]))
    assert (result.on_topic, result.if_overruled) == (None, None)
    assert result.content > 3 > typed((QUESTION, TRICKS["memorised"])).content


def test_stray_answers_are_named_and_cost_their_share(typed):
    questions, answers = list(INTERVIEW), list(INTERVIEW.values())
    honest = typed(*INTERVIEW.items(), part=1)
    assert honest.if_overruled is None
    answers[0], answers[1], answers[2] = answers[2], answers[0], answers[1]
    result = typed(*zip(questions, answers, strict=True), part=1)
    assert [answer.on_topic for answer in result.answers] == [False] * 3 + [True] * 3
    assert result.content <= honest.content - 0.5
    assert '"Do you have a pet?"' in result.feedback.tips[0].text


def test_missing_and_reversed_steps_are_named_and_cost(typed):
    honest, backwards, short = (
        typed((COFFEE, " ".join(steps)), part=4) for steps in (STEPS, STEPS[::-1], STEPS[:2])
    )
    assert [step.told and step.in_order for step in honest.answers[0].steps] == [True] * 5
    assert max(backwards.content, short.content) <= honest.content - 0.5
    assert backwards.feedback.tips[0].text.startswith("Tell the steps in order")
    assert short.feedback.tips[0].text.startswith("We did not hear steps 3, 4 and 5.")
    assert typed((COFFEE, " ".join(STEPS[:2])), part=3).answers[0].steps == ()


def test_a_sample_read_out_earns_nothing(typed):
    result = typed((QUESTION, RICH), samples=(RICH,))
    assert (result.warnings, result.content) == (("copied",), None)
    assert "sample" in result.message
    mixed = typed((QUESTION, f"{SIMPLE} {RICH}"), samples=(RICH,))
    assert mixed.content == typed((QUESTION, SIMPLE)).content
    own = len(SIMPLE.split())
    assert mixed.answers[0].copied == tuple(range(own, own + len(RICH.split())))


def test_a_spoken_answer_in_doubt_is_held_down_until_it_is_overruled(assessor, tmp_path):
    audio = write(tmp_path / "a.wav", say(TRICKS["memorised"].partition(" Doctors")[0]))
    held, fitting = (
        assessor.assess(Attempt(answers=[Answer(audio=audio, question=asked)]), scores_only=True)
        for asked in (QUESTION, "Why is sport good for your health?")
    )
    assert (held.on_topic, fitting.on_topic) == (False, True)
    assert held.score < 3 < fitting.score == held.overruled().score
    assert sum(dict(held.contribution).values()) == pytest.approx(held.score)
    assert held.overruled().contribution == fitting.contribution
    assert held.feedback.tips[0].about_task
