"""Read the tips that were stored before 0.11, which name a level and no criterion."""

import re

from engine.result import CriterionName, Tip

TOWARDS = re.compile(r"To move your content towards \w+, ")
CONTENT: dict[CriterionName, str] = {
    "task": r"try to say about \d+\.$",
    "coherence": r", (give a reason for your idea|join your (ideas|steps) with)",
    "vocabulary": r'^You said "[^"]+" \d+ times\. Sometimes try',
}


def without_level(tip: Tip) -> Tip:
    """Remove the level from a tip, for a learner whose level is hidden or is a teacher's."""
    return tip.but(text=TOWARDS.sub("Next time, ", tip.text))


def with_criterion(tip: Tip) -> Tip:
    """Give a tip on content its criterion. Any other stays as it is."""
    found = (name for name, wording in CONTENT.items() if re.search(wording, tip.text))
    return tip if tip.criterion else tip.but(criterion=next(found, None))
