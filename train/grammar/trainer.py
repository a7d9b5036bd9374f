"""Train the grammar tagger: on made-up mistakes first, and then on JLE's corrections."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from engine.bundle import Bundle
from engine.formats.heads import GrammarHead, Tags
from engine.grammar.edits import OTHER, passages, tokenise
from engine.grammar.network import Tagger
from engine.grammar.proposals import confident_edits, propose
from engine.runtime import devices
from train import cache, metrics
from train.corpora import jle
from train.corpora.errors import CorpusError
from train.corpora.jle import Utterance
from train.fitting import fit
from train.grammar.mistakes import MistakeGenerator
from train.grammar.tags import TaggedExample, commonest, edits, tagged
from train.recipe import GrammarRecipe, Schedule

FLUENT_SCORE = 3.25  # interviews from here up are taken as free of mistakes
FLUENT_TURN_WORDS = range(8, 80)
THRESHOLDS = np.arange(0.2, 1, 0.01).round(2).tolist()


def train(recipe: GrammarRecipe, seed: int, data: Path, _: Bundle) -> tuple[GrammarHead, Tagger]:
    utterances, dev = jle.corrections(data, "train"), jle.corrections(data, "dev")
    if not (utterances and dev):
        raise CorpusError(f"{data}: expected corrections in both train and dev")
    random = np.random.default_rng(seed)
    real = [tagged(u.said, u.corrected) for u in utterances]
    tags = commonest(real, recipe.min_count)
    torch.manual_seed(seed)
    tagger = Tagger(recipe.model, tags).to(devices.device())

    def on_made_up() -> None:
        generator, texts = (
            MistakeGenerator(utterances, random),
            _fluent(data, recipe.made_up_words, random),
        )
        made = [_example(generator.add_mistakes(text), text, recipe, random) for text in texts]
        _fit("Made-up mistakes", tagger, tags, made, recipe.made_up, seed)

    key = (utterances, recipe.model, tags, recipe.made_up, recipe.made_up_words, recipe.plain_share)
    if recipe.made_up_words:
        cache.trained(tagger, on_made_up, *key, seed)
    random = np.random.default_rng(seed)
    examples = [_example(u.said, u.corrected, recipe, random) for u in utterances]
    on_real = partial(_fit, "Corrections", tagger, tags, examples, recipe.real, seed)
    cache.trained(tagger, on_real, *key, recipe.real, seed)

    threshold, figures = _threshold(tagger, tags, dev, recipe)
    head = GrammarHead(
        settings=recipe.model,
        tags=tags,
        threshold=threshold,
        min_certainty=recipe.min_certainty,
        min_mistakes=recipe.min_mistakes,
        data=("NICT JLE",),
        dev=metrics.rounded(figures),
    )
    return head, tagger


def _example(
    said: str, right: str, recipe: GrammarRecipe, random: np.random.Generator
) -> TaggedExample:
    """Tag an utterance, at times with no capitals or punctuation, as Whisper and people write."""
    if random.random() < recipe.plain_share:
        said, right = (re.sub(r'[.,?!;:"]', "", text).lower() for text in (said, right))
    return tagged(said, right)


def _fluent(data: Path, words: int, random: np.random.Generator) -> Iterator[str]:
    fluent = (interview for interview in jle.read(data, "train") if interview.score >= FLUENT_SCORE)
    answers = [
        t.answer for i in fluent for t in i.turns if len(t.answer.split()) in FLUENT_TURN_WORDS
    ]
    for n in random.permutation(len(answers)):
        if (words := words - len(answers[n].split())) < 0:
            return
        yield answers[n]


def _fit(
    name: str,
    tagger: Tagger,
    tags: Tags,
    texts: Sequence[TaggedExample],
    schedule: Schedule,
    seed: int,
) -> None:
    random = np.random.default_rng(seed)
    examples = [
        TaggedExample(text.tokens[own], text.before[own], text.change[own])
        for text in texts
        for own in passages(text.tokens)
    ]

    def epoch() -> list[list[TaggedExample]]:
        """Batches of about one number of tokens."""
        ordered = sorted(examples, key=lambda e: len(e.tokens) * random.uniform(0.9, 1.1))
        numbers = np.cumsum([len(example.tokens) for example in ordered]) // schedule.batch
        groups = np.split(np.arange(len(ordered)), np.flatnonzero(np.diff(numbers)) + 1)
        return [[ordered[n] for n in groups[place]] for place in random.permutation(len(groups))]

    def loss(batch: list[TaggedExample]) -> Tensor:
        losses = []
        for kind, scores in tagger([example.tokens for example in batch])._asdict().items():
            names = getattr(tags, kind)
            right = [
                torch.tensor(
                    [names.index(tag if tag in names else OTHER) for tag in getattr(e, kind)]
                )
                for e in batch
            ]
            padded = pad_sequence(right, True, -100).to(scores.device)
            losses.append(functional.nll_loss(scores.transpose(1, 2), padded, reduction="sum"))
        return torch.stack(losses).sum() / schedule.batch

    fit(name, tagger, schedule, epoch, loss)


def _threshold(
    tagger: Tagger, tags: Tags, dev: Sequence[Utterance], recipe: GrammarRecipe
) -> tuple[float, dict[str, float]]:
    """Find the lowest threshold with the recipe's precision on dev; or 1, to show nothing."""
    proposals = propose(tagger, tags, [tokenise(utterance.said) for utterance in dev])
    right = [edits(utterance.said, utterance.corrected) for utterance in dev]
    for threshold in THRESHOLDS:
        shown = [set(confident_edits(own, threshold, recipe.min_mistakes)) for own in proposals]
        found = sum(len(ours & theirs) for ours, theirs in zip(shown, right, strict=True))
        changed = [bool(ours) for ours, theirs in zip(shown, right, strict=True) if not theirs]
        figures = {
            "exact_precision": found / max(sum(map(len, shown)), 1),
            "exact_recall": found / max(sum(map(len, right)), 1),
            "correct_changed": sum(changed) / max(len(changed), 1),
        }
        precise = figures["exact_precision"] >= recipe.precision
        if precise and figures["correct_changed"] <= recipe.correct_changed:
            return threshold, figures
    return 1.0, {}
