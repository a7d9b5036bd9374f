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


def test_int8_states_and_those_of_a_gpus_path_match_transformers(encoder, monkeypatch):
    samples = np.resize(say(RICH), (1500 - PADDING_FRAMES) * FRAME_SAMPLES)  # torch needs 30 s
    reference = WhisperModel.from_pretrained(backbones.download(WHISPER)).encoder
    with torch.no_grad():
        expected = reference(torch.tensor(encoder.mel(samples)), output_hidden_states=True)
    monkeypatch.setattr("engine.encoder.in_torch", lambda: True)
    exact = Encoder(WHISPER).encode(samples, [4, 8, 12])
    for layer, states in encoder.encode(samples, [4, 8, 12]).items():
        assert np.allclose(exact[layer], expected.hidden_states[layer][0], rtol=2e-3, atol=2e-3)
        ours, theirs = torch.tensor(states).float(), expected.hidden_states[layer][0]
        assert torch.cosine_similarity(ours - ours.mean(0), theirs - theirs.mean(0)).mean() > 0.99


def test_a_decoder_that_cannot_use_cuda_says_so_and_works(encoder, monkeypatch, caplog):
    if torch.cuda.is_available():
        pytest.skip("there is a GPU here")
    monkeypatch.setattr("engine.adapters.device", lambda: torch.device("cuda"))
    monkeypatch.setattr("torch.cuda.current_device", lambda: 0)
    assert Recogniser(encoder).transcribe(encoder.encode(cut(say("Hello."))[0].samples, [12]))
    assert "stays on the CPU" in caplog.text


def test_a_short_window_is_said_once(encoder):
    states = encoder.encode(cut(say(SENTENCE))[0].samples, [12])
    written = Recogniser(encoder).transcribe(states)
    assert " ".join(word.text for word in written).replace("9", "nine") == SENTENCE
    assert all(-2 < word.certainty <= 0 for word in written)
