import numpy as np
import pytest
import torch
from transformers import WhisperModel

from engine import backbones
from engine.encoder import PADDING_FRAMES, Encoder
from engine.recogniser import Recogniser
from engine.windows import FRAME_SAMPLES, cut
from tests.speech import RICH, SENTENCE, say

WHISPER = "openai/whisper-small"


@pytest.fixture(scope="module")
def encoder():
    return Encoder(WHISPER)


def test_int8_states_match_torch(encoder):
    samples = np.resize(say(RICH), (1500 - PADDING_FRAMES) * FRAME_SAMPLES)  # torch needs 30 s
    reference = WhisperModel.from_pretrained(backbones.download(WHISPER)).encoder
    with torch.no_grad():
        expected = reference(torch.tensor(encoder.mel(samples)), output_hidden_states=True)
    for layer, states in encoder.encode(samples, [4, 8, 12]).items():
        ours, theirs = torch.tensor(states).float(), expected.hidden_states[layer][0]
        assert torch.cosine_similarity(ours - ours.mean(0), theirs - theirs.mean(0)).mean() > 0.99


def test_a_short_window_is_said_once(encoder):
    states = encoder.encode(cut(say(SENTENCE))[0].samples, [12])
    written = Recogniser(encoder).transcribe(states)
    assert " ".join(word.text for word in written).replace("9", "nine") == SENTENCE
    assert all(-2 < word.certainty <= 0 for word in written)
