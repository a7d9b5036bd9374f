"""The words that learners see for the engine's terms."""

from engine.result import Caution
from engine.scale import Label

LABELS: dict[Label, str] = {
    "Excellent": "Excellent",
    "Good": "Good",
    "Average": "Average",
    "Bad": "Needs work",
    "Worst": "Unclear",
}
WARNINGS: dict[Caution, str] = {
    "noisy": "There was a lot of noise, so this result is less sure. Try a quieter place.",
    "clipped": "The sound was too loud, so this result is less sure. Sit further back.",
    "answers_missing": "Some answers are missing, so this result is based on the others.",
}
LEVELS = {
    "A1": "You can use simple words and phrases about yourself.",
    "A2": "You can talk about everyday things in short, simple sentences.",
    "B1": "You can keep going on familiar topics, and give simple reasons.",
    "B2": "You can speak clearly and in detail on many topics.",
    "C1": "You can speak fluently and exactly on complex topics.",
}
