"""The form in which every stage takes sound: mono float samples at Whisper's rate."""

import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 16_000
Samples = NDArray[np.float32]
