"""The phones of English, and their classes in the phone recogniser."""

Pronunciation = tuple[str, ...]  # vowels end in a stress digit

VOWELS = "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW".split()
CONSONANTS = "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH".split()
BLANK = 0
PHONE_IDS = {phone: number for number, phone in enumerate(VOWELS + CONSONANTS, BLANK + 1)}
CLASSES = len(PHONE_IDS) + 1


def unstressed(phone: str) -> str:
    return phone.rstrip("012")


def bare(pronunciation: Pronunciation) -> Pronunciation:
    return tuple(map(unstressed, pronunciation))


def is_vowel(phone: str) -> bool:
    return unstressed(phone) in VOWELS


def phone_ids(pronunciation: Pronunciation) -> list[int]:
    return [PHONE_IDS[phone] for phone in bare(pronunciation)]


def with_s(word: Pronunciation) -> Pronunciation:
    if word[-1] in ("S", "Z", "SH", "ZH", "CH", "JH"):
        return (*word, "IH0", "Z")
    return (*word, "S" if word[-1] in ("P", "T", "K", "F", "TH") else "Z")


def with_ed(word: Pronunciation) -> Pronunciation:
    if word[-1] in ("T", "D"):
        return (*word, "IH0", "D")
    return (*word, "T" if word[-1] in ("P", "K", "F", "TH", "S", "SH", "CH") else "D")
