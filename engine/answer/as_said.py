"""The checking stage: undo Whisper's repairs of grammar, and say how certain each word is."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from scipy.special import log_expit

from engine.answer.transcriber import Transcription
from engine.attempt import Attempt
from engine.errors import Refusal
from engine.formats.heads import WordCheck
from engine.phones.alignment import FORCED_NATS, align, misfit
from engine.phones.lexicon import Entry
from engine.phones.rivals import NOTHING, rivals
from engine.phones.speech import AlignedSpeech, RecognisedWord, spread
from engine.text.readings import spoken_words
from engine.text.words import quotable

MAX_LOG_ODDS = 7.0  # Whisper's probabilities mean nothing past 0.999
MAX_PHONE_MISFIT = 5.0  # nats; one garbled word must not outweigh all those near it
NEARBY_WORDS = 3  # on either side


def with_words_as_said(
    attempt: Attempt,
    transcriptions: Iterable[Transcription | Refusal | None],
    check: WordCheck | None,
) -> list[Transcription | Refusal | None]:
    """Check free speech. A reading, or an answer with a given transcript, has its words already."""
    return [
        as_said(one, check)
        if isinstance(one, Transcription) and not spoken_words(given.text or given.transcript or "")
        else one
        for given, one in zip(attempt.answers, transcriptions, strict=True)
    ]


def as_said(transcription: Transcription, check: WordCheck | None) -> Transcription:
    """Return free speech with the `transcript` and `certainties` that a learner is served."""
    if check is None or transcription.quality.too_poor:
        return transcription
    return replace(transcription, speech=checked(transcription.speech, check))


def checked(speech: AlignedSpeech, check: WordCheck) -> AlignedSpeech:
    """Put a rival in a word's place where it was clearly said, and give each word a certainty."""
    if not (chosen := list(_choose(speech, check))):
        return speech
    words = spread([word for word, _ in chosen], speech.sounds)
    misfits = np.array([_misfit_per_phone(word, speech) for word in words])
    weights, certain = check.certainty, []
    for place, (word, (_, log_odds)) in enumerate(zip(words, chosen, strict=True)):
        nearby = misfits[max(place - NEARBY_WORDS, 0) : place + NEARBY_WORDS + 1].mean()
        logit = weights.bias + weights.log_odds * log_odds
        logit += weights.misfit * misfits[place] + weights.nearby_misfit * nearby
        certain.append(replace(word, checked_certainty=float(log_expit(logit))))
    return AlignedSpeech(speech.sounds, certain)


def _choose(speech: AlignedSpeech, check: WordCheck) -> Iterator[tuple[RecognisedWord, float]]:
    """Yield each word that was said, with its log odds against all that it might have been."""
    changed = False
    for place, word in enumerate(speech.words):
        others, own = list(rivals(speech, place)), word.decoded.certainty
        # Whisper's chance of each, times how much better it fits than the word written.
        shares = [math.log(max(r.chance, check.min_odds * math.exp(own), 1e-30)) for r in others]
        shares = [share + rival.lead for share, rival in zip(shares, others, strict=True)]
        unexplained = max(-math.expm1(own) - sum(rival.chance for rival in others), 1e-30)
        best = int(np.argmax(shares)) if others else None
        # A rival was fitted beside the word before as it was written, so two in a row never change.
        changed = (
            best is not None
            and not changed
            and shares[best] - own >= check.min_lead
            and others[best].misfit <= check.max_misfit
        )
        said: RecognisedWord | None = word
        if changed and best is not None:
            said = _in_place_of(word, others[best].entry, speech)
            if said is not word:
                own, shares[best] = shares[best], own
        if said:
            log_odds = own - np.logaddexp.reduce([math.log(unexplained), *shares])
            yield said, float(np.clip(log_odds, -MAX_LOG_ODDS, MAX_LOG_ODDS))


def _in_place_of(word: RecognisedWord, form: Entry, speech: AlignedSpeech) -> RecognisedWord | None:
    """Align another form in a word's frames. It takes over the capital and the punctuation."""
    if form is NOTHING:
        return None
    old = quotable(word.entry.text)
    new = form.text.capitalize() if old[0].isupper() else form.text
    entry = replace(form, text=word.entry.text.replace(old, new.upper() if old.isupper() else new))
    start, end = word.spans[0][0], word.spans[-1][1]
    (placed,) = align([entry], speech.sounds.log_probs[start:end], FORCED_NATS)
    if not placed.spikes:
        return word
    return RecognisedWord(entry, placed.phones, placed.spikes, decoded=word.decoded).shifted(start)


def _misfit_per_phone(word: RecognisedWord, speech: AlignedSpeech) -> float:
    nats = misfit(word.phones, speech.sounds.log_probs[word.spans[0][0] : word.spans[-1][1]])
    return min(max(nats, 0.0) / len(word.phones), MAX_PHONE_MISFIT)
