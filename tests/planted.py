"""What the two recognisers would hear of a perfectly clear speaker, with no audio and no model."""

import numpy as np

from engine.phones.frames import PhoneFrames
from engine.phones.lexicon import look_up
from engine.phones.speech import AlignedSpeech
from engine.text.arpabet import BLANK, CLASSES, PHONE_IDS, bare
from engine.whisper.recogniser import DecodedWord

SKIP_NATS = 5


def sounds(frames):
    """`frames` has phones, "-" for a blank, "." for a silent one and "~" for a held vowel."""
    names = np.array(frames.split())
    log_probs = np.full((len(names), CLASSES), -12, np.float32)
    log_probs[range(len(names)), [PHONE_IDS.get(name, BLANK) for name in names]] = 0
    return PhoneFrames(
        features=np.zeros((len(names), 1), np.float16),
        log_probs=log_probs,
        pitch=np.where(names == ".", np.nan, 120).astype(np.float32),
        frames=np.arange(len(names)),
        loudness=np.where(names == ".", -50, 0).astype(np.float32),
        sounding=names != ".",
    )


def frames_of(said):
    """A word in capitals, such as "L_AY", is its own phones. "..." is a second of silence."""
    frames = []
    for word in said.split():
        if word == "...":
            frames += ["."] * 50
            continue
        phones = word.split("_") if word.isupper() else look_up(word, None)[0].pronunciations[0]
        frames += [*(f"{phone} {phone} - -" for phone in bare(tuple(phones))), "."]
    return f". . {' '.join(frames)} . ."


def speech(said, written=None, frames=None):
    """Whisper writes the whole words that were `said`, unless told what else."""
    words = written.split() if written else filter(str.islower, said.split())
    transcript = [DecodedWord(word, -0.1, {}) for word in words]
    return AlignedSpeech.of(sounds(frames or frames_of(said)), transcript, None, SKIP_NATS)
