import numpy as np
import pytest

from engine.audio.samples import SAMPLE_RATE
from engine.audio.windows import FRAME_RATE, FRAME_SAMPLES, MAX_FRAMES, cut, cut_so_far
from tests.speech import silence


def bursts(*seconds):
    """Sound and pause by turns, over faint noise."""
    random = np.random.default_rng(0)
    loud = np.concatenate([silence(s) + (0.001 if n % 2 else 0.1) for n, s in enumerate(seconds)])
    return (loud * random.standard_normal(len(loud))).astype(np.float32)


def test_cuts_fall_in_the_longest_pause():
    first, second = cut(bursts(5, 1, 6, 0.2, 2.8, 0.5, 9, 1, 2))
    assert 15 < second.frames[0] / FRAME_RATE < 15.5
    assert first.frames[-1] + 1 == second.frames[0]


def test_no_sound_is_lost_when_there_is_no_real_pause():
    windows = cut(bursts(*[0.3, 0.1] * 150, 1))
    assert np.concatenate([w.frames for w in windows]).tolist() == list(range(61 * FRAME_RATE))
    assert all(
        len(w.frames) * FRAME_SAMPLES == len(w.samples) <= MAX_FRAMES * FRAME_SAMPLES
        for w in windows
    )


def test_a_long_pause_is_shortened_and_times_are_kept():
    (window,) = cut(bursts(2, 10, 2))
    assert len(window.frames) / FRAME_RATE == pytest.approx(4.6, abs=0.1)
    assert window.frames[-1] == 14 * FRAME_RATE - 1


def test_a_window_does_not_depend_on_what_is_said_later():
    whole = bursts(*[3, 0.7] * 16)
    whole[45 * SAMPLE_RATE :] *= 9
    live, uploaded = cut(whole[: 41 * SAMPLE_RATE]), cut(whole)
    for early, late in zip(live[:2], uploaded[:2], strict=True):
        np.testing.assert_array_equal(early.samples, late.samples)


def test_only_settled_windows_are_cut_from_an_unfinished_recording():
    whole = bursts(*[3, 0.7] * 12)
    counts = []
    for seconds in range(4, 45, 4):
        early, wanted = cut_so_far(whole[: seconds * SAMPLE_RATE], whole=False)
        assert all(one.is_same(other) for one, other in zip(early, cut(whole), strict=False))
        later, _ = cut_so_far(np.resize(whole, round(wanted * SAMPLE_RATE)), whole=False)
        assert (wanted > seconds, len(later)) == (True, len(early) + 1)
        counts.append(len(early))
    assert (counts[4], counts[5], counts[-1] > 1) == (0, 1, True)


def test_a_quiet_copy_gives_the_same_window():
    (loud,), (quiet,) = cut(bursts(2, 1, 2)), cut(bursts(2, 1, 2) / 30)
    np.testing.assert_allclose(quiet.samples, loud.samples, atol=1e-4)


@pytest.mark.parametrize("samples", [silence(5), silence(5) + 0.3, bursts(5), silence(0)])
def test_silence_and_steady_noise_are_not_encoded(samples):
    assert cut(samples) == []
