"""Synthesise utterances and transcribe them, to give the corrector the text that it gets in use."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from engine.answer.as_said import as_said
from engine.answer.transcriber import Transcription
from engine.audio.samples import SAMPLE_RATE, Samples
from engine.bundle import Bundle
from engine.tts.voice import Voice
from train.cache import CachedScorer, cached
from train.corpora.jle import Utterance
from train.progress import progress

VOICE = "en_US-ljspeech-medium"  # no head was trained on it
NAME = "Smith"  # for the corpus's "[name]"
PAUSE = np.zeros(SAMPLE_RATE // 3, np.float32)


def recognised(
    bundle: Bundle, utterances: Sequence[Utterance]
) -> Iterator[tuple[Utterance, Transcription | None]]:
    cached_scorer, voice = CachedScorer(bundle), Voice(VOICE)

    def say(text: str) -> Samples:
        sentences = map(cached_scorer.phones.look_up, re.split(r"(?<=[.?!]) ", text))
        return np.concatenate(
            [PAUSE, *(x for s in sentences if s for x in (voice.say(s, 1.1), PAUSE))]
        )

    for utterance in progress(utterances, "Speaking"):
        said, corrected = (t.replace("[name]", NAME) for t in (utterance.said, utterance.corrected))
        transcription = cached_scorer.transcribe(cached(partial(say, said), VOICE, said))
        served = as_said(transcription, bundle.phones.word_check) if transcription else None
        yield replace(utterance, said=said, corrected=corrected), served
