"""Find a voice that Whisper skipped in a window. It may stop writing at a change of speaker.

The skipped voice may be the learner's, whose words would be lost, and who might then no longer be
the one who speaks most.
"""

import numpy as np
from torch import Tensor

from engine.phones.speech import NO_WORD, AlignedSpeech
from engine.voices.speakers import MIN_TURN, MIN_VOICE, Units
from engine.voices.stretches import Marks, frames_of, phrases_of, pieces_of

MAX_WRITTEN_SHARE = 0.2  # of a skipped phrase: a neighbour's word may stray into it


def skipped_frames(speech: AlignedSpeech, embeddings: Tensor, threshold: float) -> Marks:
    """Mark the phrases that have no words, if they are in another voice than those that have."""
    sounds, written = speech.sounds, speech.owners != NO_WORD
    phrases = phrases_of(sounds)
    skipped = np.array([written[phrase].mean() < MAX_WRITTEN_SHARE for phrase in phrases])
    if not skipped.any():
        return np.zeros(len(sounds), bool)
    frames = frames_of(phrases, skipped, sounds) & ~written
    pieces = pieces_of(sounds.spoken)
    units = Units.of(pieces, embeddings, sounds.spoken, sounds.frames)
    marked = frames[[piece.start for piece in pieces]]
    is_another = (
        units.seconds[marked].sum() >= MIN_VOICE
        and units.seconds[~marked].sum() >= MIN_TURN
        and units.speaker(marked).distance(units.speaker(~marked)) > threshold
    )
    return frames & is_another
