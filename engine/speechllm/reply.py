"""The fixed reply: sentence, word and phone labels, then notes on them, then the rationale.

    Accuracy: Average
    Fluency: Good
    Prosody: Good
    Words: I/Excellent THINK/Bad
    Phones: AY/Excellent TH/Worst IH/Good NG/Good K/Good
    Notes: accuracy Average, fluency Good, prosody Good; "think" /TH/.
    Rationale: Some of your words were not clear. In "think", practise the /TH/ sound.

The notes are worked out from the labels, never generated. They are why the rationale names the
sounds that were wrong, and not those that the spelling suggests.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Self, cast

from engine.feedback.findings import WELL, Findings, wrong_sound
from engine.feedback.wording import name, sound
from engine.formats.heads import Granularity
from engine.marks import scale
from engine.marks.scale import ASPECTS, LABELS, Label
from engine.result import Word
from engine.speechllm.excerpt import MAX_PHONES, Excerpt

MAX_NAME_CHARACTERS = 40
STAND_IN: Label = "Good"
RATIONALE = "\nRationale:"
LABELLED = re.compile(rf"(?:^\w+: |/)({'|'.join(LABELS)})(?= |$)")
LINES = (*(aspect.title() for aspect in ASPECTS), "Words", "Phones")


@dataclass(frozen=True)
class Slot:
    """A place in the reply for one label."""

    heading: str  # what opens its line, if it is the first there
    name: str  # empty for a sentence label
    row: int  # among the three aspects and then each word with its phones

    @property
    def prefix(self) -> str:
        return f"{self.heading} {self.name}{'/' * bool(self.name)}"


@dataclass(frozen=True)
class Reply:
    labels: tuple[Label, ...]  # one for each slot
    notes: str = ""
    rationale: str = ""

    def text(self, slots: Sequence[Slot]) -> str:
        labelled = "".join(
            slot.prefix + label for slot, label in zip(slots, self.labels, strict=True)
        )
        return f"{labelled}{self.notes}{RATIONALE} {self.rationale}".lstrip()

    @classmethod
    def parse(cls, text: str) -> Self:
        head, _, rationale = text.partition(f"{RATIONALE} ")
        head, mark, notes = head.partition("\nNotes:")
        lines = (line for line in head.split("\n") if line.partition(":")[0] in LINES)
        labels = (cast(Label, label) for line in lines for label in LABELLED.findall(line))
        return cls(tuple(labels), mark + notes, rationale)


def slots(words: Sequence[Word], granularities: Collection[Granularity]) -> list[Slot]:
    found: dict[Granularity, list[Slot]] = {"word": [], "phone": []}
    row = len(ASPECTS)
    for word in words:
        plain = name(word)[:MAX_NAME_CHARACTERS].upper().replace("/", "-")
        found["word"].append(Slot("" if found["word"] else "\nWords:", plain, row))
        for row, phone in enumerate(word.phones[:MAX_PHONES], row + 1):  # noqa: B020
            found["phone"].append(Slot("" if found["phone"] else "\nPhones:", phone.phone, row))
        row += 1
    found["sentence"] = [Slot(f"\n{line}:", "", n) for n, line in enumerate(LINES[: len(ASPECTS)])]
    order: tuple[Granularity, ...] = ("sentence", "word", "phone")
    return [slot for kind in order if kind in granularities for slot in found[kind]]


def rows(findings: Findings, words: Sequence[Word]) -> list[Label]:
    """List the label of each row."""
    labels = list(_sentence_labels(findings).values())
    for word in words:
        labels += [cast(Label, word.label), *(phone.label for phone in word.phones[:MAX_PHONES])]
    return labels


def relabelled(excerpt: Excerpt, labels: Sequence[Label]) -> tuple[Excerpt, Findings]:
    """Replace the words' labels with one for each row. A word under Good is flagged."""
    each = iter(labels)
    whole = {aspect: next(each) for aspect in ASPECTS}
    words = tuple(_relabelled(word, each) for word in excerpt.words)
    return Excerpt(words, excerpt.sounds), Findings(whole, words)


def notes(findings: Findings) -> str:
    said = [", ".join(f"{aspect} {label}" for aspect, label in _sentence_labels(findings).items())]
    for word in [*findings.worst, *filter(None, [findings.best])]:
        wrong = wrong_sound(word)
        what = f"/{sound(wrong)}/" if wrong else word.issue or "well"
        said.append(f'"{name(word)[:MAX_NAME_CHARACTERS].lower()}" {what}')
    return f"\nNotes: {'; '.join(said)}."


def _sentence_labels(findings: Findings) -> dict[str, Label]:
    """The form has a place for every aspect. What is written of a stand-in is never shown."""
    return {aspect: findings.labels.get(aspect, STAND_IN) for aspect in ASPECTS}


def _relabelled(word: Word, labels: Iterator[Label]) -> Word:
    def lowest(label: Label, steps: tuple[float, ...]) -> dict[str, object]:
        return {"label": label, "score": (0.0, *steps)[LABELS.index(label)]}

    label = next(labels)
    phones = tuple(
        p.but(**lowest(next(labels), scale.PHONE_STEPS)) for p in word.phones[:MAX_PHONES]
    )
    issue = None if label in WELL else "mispronounced"
    return word.but(**lowest(label, scale.WORD_STEPS), phones=phones, issue=issue, guessed=False)
