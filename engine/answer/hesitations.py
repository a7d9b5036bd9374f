"""Find fillers, such as "um", in a recording."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import ndimage

from engine.audio.windows import FRAME_RATE
from engine.phones.speech import AlignedSpeech
from engine.result import Stretch, Word
from engine.text.arpabet import PHONE_IDS
from engine.text.words import is_filler

FILLER_PHONES = [PHONE_IDS[phone] for phone in "AH ER AA AE EH UH M N HH R".split()]
MIN_FILLER_FRAMES = FRAME_RATE // 4
MAX_FILLER_PHONES = 3
FILLER_DB = -15.0  # quieter than this may be somebody else
FLAT_SEMITONES = 2.0


def find_fillers(words: Sequence[Word], speech: AlignedSpeech) -> tuple[Stretch, ...]:
    """Find the fillers outside `words`. Whisper writes few, so most are found by their sound."""
    sounds = speech.sounds
    times = (sounds.frames + 0.5) / FRAME_RATE
    free = np.ones(len(sounds), bool)
    for word in words:
        if word.start is not None:
            free[slice(*np.searchsorted(times, [word.start, word.end or 0]))] = False
    found = np.zeros(len(sounds), bool)
    for written in speech.words:
        frames = slice(written.spans[0][0], written.spans[-1][1])
        found[frames] = is_filler(written.entry.text) and free[frames].mean() > 0.5
    for run in _runs(free & (sounds.loudness > FILLER_DB) & ~np.isnan(sounds.pitch)):
        heard = sounds.onsets[run][sounds.onsets[run] > 0]
        found[run] |= (
            run.stop - run.start >= MIN_FILLER_FRAMES
            and len(heard) <= MAX_FILLER_PHONES
            and np.isin(heard, FILLER_PHONES).all()
            and 12 * np.log2(sounds.pitch[run]).std() < FLAT_SEMITONES
        )
    spans = (sounds.seconds(run.start, run.stop) for run in _runs(found & free))
    return tuple(Stretch(start=start, end=end) for start, end in spans)


def _runs(frames: np.ndarray) -> Iterator[slice]:
    return (run for (run,) in ndimage.find_objects(ndimage.label(frames)[0]))
