"""A bundle's phone scorer against speechocean762's experts, as a read-aloud is served."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.audio import read_audio
from engine.bundle import Bundle
from engine.phones.network import SENTENCE_ASPECTS
from engine.phones.scorer import PhoneScorer, Pronounced
from engine.phones.sounds import Sounds
from engine.windows import cut
from train import metrics
from train.cache import CachedEncoder
from train.corpora import speechocean
from train.corpora.errors import CorpusError
from train.phones.matching import expert_scores
from train.phones.trainer import POOR_WORD
from train.progress import progress


def evaluate(bundle: Bundle, data: Path, split: str) -> dict[str, float]:
    sentences = speechocean.read(data, split)
    scorer = PhoneScorer(bundle)
    encoder = CachedEncoder(scorer.settings.backbone)
    pairs: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for sentence in progress(sentences, "Scoring"):
        windows = cut(read_audio(sentence.audio)) if sentence.audio else []
        if not windows:
            raise CorpusError(f"{sentence.audio}: expected speech, found silence")
        sounds = Sounds.join(
            [scorer.hear(w, encoder.encode(w.samples, scorer.settings.layers)) for w in windows]
        )
        entries = scorer.look_up(sentence.text)
        served = scorer.score(scorer.place(entries, sounds), sounds)
        pairs["phone"] += _phone_pairs(served, sentence)
        for word, rated in zip(served.words, sentence.words, strict=True):
            pairs["word"].append((word.score or 0, rated.accuracy))
            pairs["flag"].append((word.issue is not None, rated.accuracy <= POOR_WORD))
        for aspect in SENTENCE_ASPECTS:
            rating = getattr(served, aspect)
            pairs[aspect].append((rating.score if rating else 0, getattr(sentence, aspect)))
        theirs = [
            replace(e, pronunciations=(w.phones,))
            for e, w in zip(entries, sentence.words, strict=True)
        ]
        pairs["corpus_phone"] += _phone_pairs(
            scorer.score(scorer.place(theirs, sounds), sounds), sentence
        )

    columns = {name: np.array(found, float).T for name, found in pairs.items()}
    matched = ~np.isnan(columns["phone"][1])
    columns["phone"] = columns["phone"][:, matched]
    flagged, poor = columns.pop("flag")
    return metrics.rounded(
        {"sentences": len(sentences)}
        | {f"{name}_pcc": metrics.pcc(*pair) for name, pair in columns.items()}
        | {f"{name}_mse": metrics.mse(*columns[name]) for name in ("phone", "corpus_phone")}
        | {
            "phones_matched": float(matched.mean()),
            "flag_precision": float(flagged @ poor / max(flagged.sum(), 1)),
            "flag_recall": float(flagged @ poor / max(poor.sum(), 1)),
        }
    )


def _phone_pairs(scored: Pronounced, sentence: speechocean.Sentence) -> list[tuple[float, float]]:
    return [
        (phone.score, mark)
        for word, rated in zip(scored.words, sentence.words, strict=True)
        for phone, mark in zip(
            word.phones, expert_scores(tuple(p.phone for p in word.phones), rated), strict=True
        )
    ]
