"""A bundle's phone scorer as a learner meets it, with the backbone's work cached."""

from engine.answer.listener import Heard, Listener
from engine.audio.quality import Quality
from engine.audio.refusal import Refusal
from engine.audio.samples import Samples
from engine.bundle import Bundle
from engine.phones.scorer import PhoneScorer
from engine.phones.speech import Speech
from train.cache import CachedEncoder, CachedRecogniser


class Served:
    def __init__(self, bundle: Bundle) -> None:
        self.scorer = PhoneScorer.load(bundle)
        self._listener = Listener(bundle, self.scorer, CachedEncoder, CachedRecogniser)

    def hear(self, samples: Samples) -> Speech | None:
        heard = self.listen(samples)
        return heard.speech if heard else None

    def listen(self, samples: Samples) -> Heard | None:
        """None where a learner would get no scores."""
        try:
            heard = self._listener.listen(samples)
        except Refusal:
            return None
        return None if Quality.of(samples, heard).too_poor else heard
