"""The words that learners see for the engine's terms."""

from engine.result import Assessment, Caution, Issue
from engine.scale import Label

LABELS: dict[Label, str] = {
    "Excellent": "Excellent",
    "Good": "Good",
    "Average": "Average",
    "Bad": "Needs work",
    "Worst": "Unclear",
}
ISSUES: dict[Issue, str] = {
    "omitted": "Not heard",
    "inserted": "Not in the text",
    "replaced": 'We heard "{}" instead',
    "stress": "Stress the syllable after the mark",
}
WARNINGS: dict[Caution, str] = {
    "noisy": "There was a lot of noise, so this result is less sure. Try a quieter place.",
    "clipped": "The sound was too loud, so this result is less sure. Sit further back.",
    "answers_missing": "Some answers are missing, so this result is based on the others.",
}
OFF_TOPIC = "This may not answer the question."
LEVELS = {
    "A1": "You can use simple words and phrases about yourself.",
    "A2": "You can talk about everyday things in short, simple sentences.",
    "B1": "You can keep going on familiar topics, and give simple reasons.",
    "B2": "You can speak clearly and in detail on many topics.",
    "C1": "You can speak fluently and exactly on complex topics.",
}


def warnings(result: Assessment) -> list[str]:
    """None where nothing could be judged: the message has said why, and no result is in doubt."""
    judged = any(answer.accuracy for answer in result.answers) or result.content is not None
    return [WARNINGS[warning] for warning in result.warnings if judged or not result.message]
