"""Score an answer whose speaker has corrected words that the recogniser misheard."""

from dataclasses import replace
from difflib import SequenceMatcher

from engine.answer.transcriber import Transcription
from engine.phones.scorer import PhoneScorer, PronunciationScores
from engine.result import Word
from engine.text.readings import spoken_words
from engine.text.words import quotable

CERTAIN = 0.0  # a log probability


def as_meant(
    meant: str, transcription: Transcription, scorer: PhoneScorer
) -> tuple[PronunciationScores, list[float]]:
    """Score the corrected words as if read aloud. All the others keep their labels.

    Also return the certainty of each word.
    """
    spoken = scorer.score_spoken(transcription.speech)
    read = scorer.score_read(scorer.look_up(meant), transcription.speech).of_the_text
    typed = meant.split()
    # By how each is read, since new punctuation or a capital fixes no word.
    before, after = (
        [tuple(spoken_words(text)) for text in texts]
        for texts in ([word.text for word in spoken.words], typed)
    )
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    words: list[Word] = []
    certainties = []
    for change, start, end, new_start, new_end in changes:
        if change == "equal":
            pairs = zip(spoken.words[start:end], typed[new_start:new_end], strict=True)
            words += (word.but(text=text) for word, text in pairs)
            certainties += transcription.certainties[start:end]
        else:
            misheard = " ".join(quotable(word.text) for word in spoken.words[start:end])
            words += (word.but(misheard=misheard) for word in read[new_start:new_end])
            certainties += [CERTAIN] * (new_end - new_start)
    return replace(spoken, words=tuple(words)), certainties
