"""The voices stage: take other people's speech out of each answer, and show where it was.

The stages that follow get only the learner's speech, so none of them can credit another's.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from engine.answer.analysis import AnswerAnalysis
from engine.answer.transcriber import Transcription
from engine.attempt import Answer, Attempt
from engine.audio.pitch import pitch
from engine.audio.windows import FRAME_SAMPLES
from engine.errors import Refusal
from engine.formats.heads import VoiceHead
from engine.phones.alignment import align
from engine.phones.labels import timed
from engine.phones.scorer import PhoneScorer
from engine.phones.speech import AlignedSpeech, spread
from engine.result import Word
from engine.text.readings import spoken_words
from engine.text.words import is_filler
from engine.voices.speakers import Speaker, Units, main_speaker, speakers, speaking_times
from engine.voices.stretches import Marks, frames_of, left_out

MIN_DIFFERENT_WORDS = 4
MIN_VOICED_SHARE = 0.1


def without_other_voices(
    attempt: Attempt,
    transcriptions: Iterable[Transcription | Refusal | None],
    head: VoiceHead | None,
) -> list[Transcription | Refusal | None]:
    """Silence all but the learner. A bundle with no voices head takes every voice for theirs."""
    done = list(transcriptions)
    if head is None:
        return done
    heard = {n: one for n, one in enumerate(done) if isinstance(one, Transcription)}
    voices = {n: _speakers(one, head) for n, one in heard.items() if not one.quality.too_poor}
    for number, own in voices.items():
        if len(own) > 1 and (learner := attempt.answers[number].learner_voice) != "all":
            elsewhere = [one for n, some in voices.items() if n != number for one in some]
            speech = heard[number].speech
            spans = np.array([speech.sounds.seconds(s.start, s.stop) for s in _spans(speech)])
            main = main_speaker(own, speaking_times(own, *spans.T), elsewhere, head.threshold).units
            rest = np.logical_or.reduce([speaker.units for speaker in own]) & ~main
            done[number] = _silenced(heard[number], main if learner == "other" else rest)
    return done


def learners_part(
    answer: Answer, transcription: Transcription, scorer: PhoneScorer
) -> tuple[Answer, dict[int, Word]]:
    """Take other voices' words out of an answer's text. Return them too, by their places in it.

    With no text, their places are among the words that Whisper wrote.
    """
    if not (others := transcription.others):
        return answer, {}
    field = _typed_field(answer)
    if field is None:
        return answer, {
            n: word for n, word in enumerate(_written(transcription)) if word.other_voice
        }
    entries, skip = scorer.look_up(getattr(answer, field)), scorer.settings.skip_cost
    # A word that both said is the learner's: a teacher may say a line for them to repeat.
    own = align(entries, transcription.speech.sounds.log_probs, skip)
    places = [n for n, word in enumerate(own) if not word.spikes]
    found = align([entries[n] for n in places], others.sounds.log_probs, skip) if places else []
    places = [n for n, word in zip(places, found, strict=True) if word.spikes]
    said = spread([word for word in found if word.spikes], others.sounds)
    theirs = {
        n: timed(word, others.sounds).but(other_voice=True)
        for n, word in zip(places, said, strict=True)
    }
    rest = " ".join(entry.text for n, entry in enumerate(entries) if n not in theirs)
    return (answer.model_copy(update={field: rest}), theirs) if spoken_words(rest) else (answer, {})


def with_left_out(
    analysis: AnswerAnalysis,
    answer: Answer,
    transcription: Transcription,
    theirs: Mapping[int, Word],
) -> AnswerAnalysis:
    """Show in the result what was left out. `theirs` is from `learners_part`."""
    if not transcription.left_out:
        return analysis
    words = list(analysis.result.words)
    for place, word in sorted(theirs.items()):
        of_the_text = [n for n, one in enumerate(words) if one.issue != "inserted"]
        words.insert([*of_the_text, len(words)][place], word)
    given = answer.transcript if spoken_words(answer.transcript or "") else answer.meant
    result = analysis.result.but(
        transcript=given or " ".join(word.text for word in _written(transcription)),
        words=tuple(words),
        left_out=transcription.left_out,
    )
    reasons = dict.fromkeys(stretch.reason for stretch in transcription.left_out)
    return replace(analysis, result=result, warnings=(*analysis.warnings, *reasons))


def _typed_field(answer: Answer) -> str | None:
    fields = ("text", "transcript", "meant")
    return next((name for name in fields if spoken_words(getattr(answer, name) or "")), None)


def _written(transcription: Transcription) -> list[Word]:
    """List the words that Whisper wrote, in any voice."""
    words = [
        timed(word, speech.sounds).but(other_voice=speech is transcription.others)
        for speech in (transcription.speech, transcription.others)
        if speech
        for word in speech.words
        if not is_filler(word.entry.text)
    ]
    return sorted(words, key=lambda word: word.start or 0)


def _spans(speech: AlignedSpeech) -> list[slice]:
    return [slice(word.spans[0][0], word.spans[-1][1]) for word in speech.words]


def _speakers(transcription: Transcription, head: VoiceHead) -> Sequence[Speaker]:
    """Group the words by voice. Laughs and coughs lie between words, and fillers are not heard."""
    speech = transcription.speech
    spans, spoken = _spans(speech), speech.sounds.spoken.copy()
    for span in compress(spans, (is_filler(word.entry.text) for word in speech.words)):
        spoken[span] = False
    units = Units.of(spans, transcription.embeddings, spoken, speech.sounds.frames)
    found = speakers(units, head.threshold)
    return found if len(found) < 2 else [one for one in found if _is_talk(one, transcription)]


def _is_talk(speaker: Speaker, transcription: Transcription) -> bool:
    """Whether it is ordinary talk. A learner's whisper or "ha ha ha" is as far from their voice."""
    speech = transcription.speech
    said = list(compress(speech.words, speaker.units))
    spans = compress(_spans(speech), speaker.units)
    frames = np.concatenate([speech.sounds.frames[span] for span in spans])
    # Tracked afresh: in a window, a pitch far from that of the main voice is taken for an error.
    whole = transcription.samples[: (frames[-1] + 1) * FRAME_SAMPLES]
    hertz = pitch(whole.reshape(-1, FRAME_SAMPLES)[frames].ravel())
    is_voiced = np.isfinite(hertz).mean() >= MIN_VOICED_SHARE
    return is_voiced and len({word.phones for word in said}) >= MIN_DIFFERENT_WORDS


def _silenced(transcription: Transcription, theirs: Marks) -> Transcription:
    words, sounds = transcription.speech.words, transcription.speech.sounds
    frames = frames_of(_spans(transcription.speech), theirs, sounds)
    stretches = (*transcription.left_out, *left_out(frames, sounds, "other_voice"))
    return replace(
        transcription,
        speech=AlignedSpeech(sounds.silenced(frames), list(compress(words, ~theirs))),
        others=AlignedSpeech(sounds.silenced(~frames), list(compress(words, theirs))),
        left_out=tuple(sorted(stretches, key=lambda stretch: stretch.start)),
    )
