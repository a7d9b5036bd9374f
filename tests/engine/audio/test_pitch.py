import numpy as np
import pytest

from engine.audio.pitch import contour, pitch
from engine.audio.samples import SAMPLE_RATE


def voice(hertz):
    """With a second harmonic stronger than the first, as many vowels have."""
    phase = 2 * np.pi * np.cumsum(hertz) / SAMPLE_RATE
    return 0.1 * (np.sin(phase) + 1.5 * np.sin(2 * phase) + 0.6 * np.sin(3 * phase))


@pytest.mark.parametrize("lowest", [75, 130, 220, 350])
def test_a_rising_voice_is_followed(lowest):
    hertz = np.linspace(lowest, 1.5 * lowest, SAMPLE_RATE)
    assert pitch(voice(hertz))[2:-2] == pytest.approx(hertz[160::320][2:-2], rel=0.02)


@pytest.mark.parametrize("loudness", [0, 0.1])
def test_silence_and_hiss_have_no_pitch(loudness):
    assert np.isnan(pitch(loudness * np.random.default_rng(0).standard_normal(SAMPLE_RATE))).all()


def test_the_contour_keeps_the_recordings_time():
    hertz = np.array([100, 101, 140, np.nan, 200], np.float32)
    thinned = contour(hertz, np.array([5, 6, 7, 10, 20]))
    assert (thinned.step, thinned.hertz) == (0.1, (None, 101, None, None, 200))
