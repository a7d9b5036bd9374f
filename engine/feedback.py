"""A rationale and tips, composed from an assessment's own evidence."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice, pairwise
from pathlib import Path
from string import punctuation

from engine import scale
from engine.attempt import READ_ALOUD
from engine.phones.readings import spoken_words
from engine.phones.verdicts import MISCUES, faithfulness
from engine.result import AnswerResult, Assessment, Feedback, Phone, Tip, Word
from engine.timing import timing, total

Said = Sequence[Sequence[Word]]  # each answer's spoken words, with their times

MAX_TIPS = 3
MAX_NAMED = 3
CLEAR_LEAD = 0.5  # of one side over the other, before we say which is stronger
LONG_PAUSE = 1.5
SLOW_WORDS_PER_SECOND = 1.7  # the intermediate anchor
SHORT_ANSWER_WORDS = 60
WEAK_PHONE = scale.PHONE_STEPS[2]  # under Good
LINKS = {
    "because": 'Give a reason with "because".',
    "for example": 'Add an example, starting with "for example".',
    "however": 'Show the other side, starting with "however".',
}
PROCESS_PART = 4
PROCESS_LINKS = {"first": 'Start with "first".', "finally": 'Start the last step with "finally".'}
ACCURACY = {
    "Excellent": "Your pronunciation was very clear.",
    "Good": "Your pronunciation was mostly clear.",
    "Average": "Some of your words were hard to understand.",
    "Bad": "Many of your words were hard to understand, so practise them slowly.",
    "Worst": "Most of your words were hard to understand, so practise a few at a time.",
}


@cache
def sounds() -> dict[str, dict[str, str]]:
    return tomllib.loads((Path(__file__).parent / "data/sounds.toml").read_text("utf-8"))


def advice(phone: Phone) -> dict[str, str]:
    return sounds().get(f"{phone.phone}{phone.stress}", sounds()[phone.phone])


def symbol(phone: str) -> str:
    return sounds()[phone]["ipa"]


def compose(assessment: Assessment, said: Said, *, rationale: bool = True) -> Feedback | None:
    # An answer with a message was not the text, so its labels say nothing of the learner's sounds.
    rated = [answer for answer in assessment.answers if answer.fluency and not answer.message]
    if not rated:
        return None
    words = [word for answer in rated for word in answer.words]
    if assessment.part != READ_ALOUD:
        words = [word for word in words if word.issue not in MISCUES]  # a given transcript's fault
    sound_tips = _sound_tips(words)
    # One tip of each kind comes before a second sound.
    ranked = [
        *islice(_reading_tips(words), 2),
        *islice(sound_tips, 1),
        *_flow_tip(said),
        *_content_tip(assessment, words),
        *_stress_tip(words),
        *sound_tips,
    ]
    tips = tuple(ranked[:MAX_TIPS])
    if not rationale:
        return Feedback(tips=tips)
    text = " ".join([*_on_level(assessment), *_on_words(rated, words), *_on_pace(said)])
    return Feedback(rationale=text, source="composed", tips=tips)


def _on_level(assessment: Assessment) -> Iterator[str]:
    if assessment.delivery is not None and assessment.content is not None:
        yield f"Your estimated level is {assessment.level}."
        lead = assessment.delivery - assessment.content
        if abs(lead) < CLEAR_LEAD:
            yield "How you spoke and what you said were at about the same level."
        elif lead > 0:
            yield "How you spoke was stronger than your vocabulary and grammar."
        else:
            yield "Your vocabulary and grammar were stronger than how you spoke."


def _on_words(rated: Sequence[AnswerResult], words: Sequence[Word]) -> Iterator[str]:
    # Accuracy is scaled down for words skipped, added or replaced. This undoes that.
    sizes = [sum(bool(w.phones) and w.issue not in MISCUES for w in a.words) for a in rated]
    points = sum(
        a.accuracy.score / faithfulness(a.words) * size
        for a, size in zip(rated, sizes, strict=True)
        if a.accuracy and size
    )
    if points:
        yield ACCURACY[scale.label(points / sum(sizes), scale.SENTENCE_STEPS)]
    if missed := sum(word.issue in ("omitted", "replaced") for word in words):
        yield f"You skipped or changed {missed} of the {sum(bool(w.phones) for w in words)} words."
    if flagged := _mispronounced(words):
        yield f"Work first on {_quoted(_names(flagged))}."


def _on_pace(said: Said) -> Iterator[str]:
    pace = total(map(timing, said))
    if pace.words >= 5:
        yield (
            f"You spoke at {pace.words_per_second * 60:.0f} words a minute "
            f"and paused for {pace.silence_ratio:.0%} of the time."
        )


def _reading_tips(words: Sequence[Word]) -> Iterator[Tip]:
    if names := _names(word for word in words if word.issue == "omitted"):
        yield Tip(
            text=f"Read every word of the text. We did not hear {_quoted(names)}.", words=names
        )
    if other := next((word for word in words if word.issue == "replaced"), None):
        names = _names([other])
        text = f'The text says {_quoted(names)}, but we heard "{other.heard}". Look at each word.'
        yield Tip(text=text, words=names)
    if names := _names(word for word in words if word.issue == "inserted"):
        yield Tip(
            text=f"Read only the words of the text. We also heard {_quoted(names)}.", words=names
        )


def _stress_tip(words: Sequence[Word]) -> Iterator[Tip]:
    if word := next((word for word in words if word.issue == "stress"), None):
        names = _names([word])
        strong = [phone.stress for phone in word.phones if phone.stress is not None].index(1)
        text = f"In {_quoted(names)}, make syllable {strong + 1} longer and louder than the others."
        yield Tip(text=text, words=names)


def _sound_tips(words: Sequence[Word]) -> Iterator[Tip]:
    """For the weakest sound of each flagged word, the sound that lost most first."""
    having: dict[str, list[Word]] = defaultdict(list)  # by IPA symbol
    lost: Counter[str] = Counter()
    phones: dict[str, list[Phone]] = defaultdict(list)
    unclear = []
    for word in _mispronounced(words):
        weakest = min(word.phones, key=lambda phone: phone.score)
        if weakest.score < WEAK_PHONE:
            ipa = advice(weakest)["ipa"]
            phones[ipa].append(weakest)
            having[ipa].append(word)
            lost[ipa] += round(100 * (scale.MAX_PHONE - weakest.score))
        else:
            unclear.append(word)
    for ipa, _ in lost.most_common():
        names, phone = _names(having[ipa]), phones[ipa][0]
        text = (
            f"Practise /{ipa}/ in {_quoted(names)}.{_instead(phones[ipa])} {advice(phone)['how']}"
        )
        yield Tip(text=text, words=names, phone=phone.phone)
    if names := _names(unclear):
        yield Tip(
            text=f"Say {_quoted(names)} slowly, one sound at a time, then faster.", words=names
        )


def _instead(phones: Sequence[Phone]) -> str:
    """Only what is true of every one of them."""
    if all(phone.dropped for phone in phones):
        return " We did not hear it."
    heard, *others = {phone.heard for phone in phones}
    return f" It sounded like /{symbol(heard)}/." if heard and not others else ""


def _flow_tip(said: Said) -> Iterator[Tip]:
    pauses = [
        (after.start - before.end, before)
        for answer in said
        for before, after in pairwise(answer)
        if after.start is not None and before.end is not None
    ]
    seconds, before = max(pauses, key=lambda pause: pause[0], default=(0.0, None))
    pace = total(map(timing, said))
    if before and seconds >= LONG_PAUSE:
        names = _names([before])
        yield Tip(
            text=f"You stopped for {seconds:.1f} seconds after {_quoted(names)}. "
            "Try it again, and think of your next words before you get there.",
            words=names,
        )
    elif pace.words >= 5 and pace.words_per_second < SLOW_WORDS_PER_SECOND:
        yield Tip(text="Try it again a little faster. Say your words in groups, not one by one.")


def _content_tip(assessment: Assessment, words: Sequence[Word]) -> Iterator[Tip]:
    if assessment.part == READ_ALOUD:
        return
    said = spoken_words(" ".join(word.text for word in words))
    links = PROCESS_LINKS if assessment.part == PROCESS_PART else LINKS
    unused = [advice for link, advice in links.items() if f" {link} " not in f" {' '.join(said)} "]
    if len(said) < SHORT_ANSWER_WORDS:
        count = "1 word" if len(said) == 1 else f"{len(said)} words"
        yield Tip(text=" ".join([f"You said {count}. Try to say more.", *unused[:1]]))
    elif unused and assessment.content is not None and assessment.content < scale.LEVEL_STEPS[4]:
        yield Tip(text=f"Join your ideas. {unused[0]}")


def _mispronounced(words: Sequence[Word]) -> list[Word]:
    return sorted((w for w in words if w.issue == "mispronounced"), key=lambda w: w.score or 0)


def _names(words: Iterable[Word]) -> tuple[str, ...]:
    around = punctuation.replace("$", "").replace("%", "") + "“”‘’…"
    names = (word.text.strip(around) or word.text for word in words)
    return tuple({name.lower(): name for name in names}.values())[:MAX_NAMED]


def _quoted(names: Sequence[str]) -> str:
    *others, last = (f'"{name}"' for name in names)
    return f"{', '.join(others)} and {last}" if others else last
