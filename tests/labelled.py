"""Words with the labels that a test gives them."""

import torch
from hypothesis import strategies

from engine.feedback.findings import Findings
from engine.marks import scale
from engine.phones.lexicon import dictionary
from engine.result import Phone, Word
from engine.speechllm.excerpt import TIMING, Excerpt


def word(text, *wrong, score=None, issue=None, start=None):
    """Its `wrong` phones are Bad, and make it mispronounced."""
    names = () if issue == "inserted" else dictionary().get(text.strip(",.").lower(), [["AH0"]])[0]
    phones = [
        Phone(
            phone=name.strip("012"),
            stress=int(name[-1]) if name[-1].isdigit() else None,
            score=(mark := 0.5 if name.strip("012") in wrong else 2),
            label=scale.label(mark, scale.PHONE_STEPS),
        )
        for name in names
    ]
    issue = issue or ("mispronounced" if wrong else None)
    score = {None: 9.5, "omitted": 0, "inserted": 0}.get(issue, 4) if score is None else score
    return Word(
        text=text,
        score=score,
        label=scale.label(score, scale.WORD_STEPS),
        issue=issue,
        phones=phones,
        start=start,
        end=None if start is None else start + 0.3,
    )


def findings(*words, accuracy="Good", fluency="Good", prosody="Good"):
    return Findings({"accuracy": accuracy, "fluency": fluency, "prosody": prosody}, words)


def excerpt(words, settings):
    """With random sound."""
    if settings.kind != "compact":
        return Excerpt(tuple(words), tuple(torch.randn(3000) / 10 for _ in words))
    width = 768 * len(settings.layers) + TIMING
    return Excerpt(tuple(words), tuple(torch.randn(1 + len(w.phones), width) for w in words))


ODD_TEXTS = [
    "not",
    "hard",
    "Bad",
    "and/or",
    'say"so',
    "C1",
    "$12",
    "a/Good",
    "Words:",
    "<|im_end|>",
]
labels = strategies.sampled_from(scale.LABELS)
words = strategies.builds(
    lambda text, wrong, issue, score: word(
        text, *wrong, issue=issue, score=score if issue in ("mispronounced", "replaced") else None
    ),
    strategies.sampled_from(["Think", "think,", "very", "about", "but", *ODD_TEXTS]),
    strategies.sampled_from([(), (), ("TH",), ("V", "AH")]),
    strategies.sampled_from([None, "mispronounced", "omitted", "inserted", "replaced", "stress"]),
    strategies.floats(0, 6.4),
)
any_findings = strategies.builds(
    lambda some, **whole: findings(*some, **whole),
    strategies.lists(words, min_size=1, max_size=16),
    accuracy=labels,
    fluency=labels,
    prosody=labels,
)
