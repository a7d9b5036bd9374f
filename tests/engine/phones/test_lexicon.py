import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.bundle import Bundle
from engine.phones.lexicon import look_up
from engine.phones.scorer import PhoneScorer
from engine.text.arpabet import bare, phone_ids
from engine.text.readings import readings


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("$43,000.", "forty three thousand dollars"),
        ("£1.50", "one pound fifty"),
        ("1990", "nineteen ninety"),
        ("1990s", "nineteen nineties"),
        ("3rd", "third"),
        ("250", "two hundred and fifty"),
        ("5451", "five four five one"),
        ("3.05%", "three point zero five percent"),
        ("7:05", "seven oh five"),
        ("“Don’t!”", "don't"),
        ("Café", "cafe"),
        ("IT", "it"),
        ("Dr.", "doctor"),
        ("well-known", "well known"),
        ("U.S.", "u. s."),
    ],
)
def test_readings(written, said):
    assert tuple(said.split()) in readings(written)


@given(st.text() | st.text("0123456789$£.,:%s'-th ab", max_size=40))
def test_any_text_has_an_entry_for_each_word(text):
    entries = look_up(text, lambda word: ())
    assert [entry.text for entry in entries] == text.split()
    assert all(phone_ids(way) for entry in entries for way in entry.pronunciations)


def test_variants_possessives_and_dashes():
    either, possessive, dash = look_up("either zebra's —", None)
    assert {way[0] for way in either.pronunciations} == {"IY1", "AY1"}
    assert possessive.pronunciations[0] == ("Z", "IY1", "B", "R", "AH0", "Z")
    assert dash.pronunciations == ()


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("car", "K AA"),
        ("car", "K AA R"),
        ("water", "W AO T AH"),
        ("near", "N IH AH"),
        ("bath", "B AA TH"),
        ("dancing", "D AA N S IH NG"),
        ("new", "N Y UW"),
        ("tomatoes", "T AH M AA T OW Z"),
        ("schedule", "SH EH D Y UW L"),
        ("secretary", "S EH K R AH T AH R IY"),
        ("colourful", "K AH L AH F AH L"),
        ("organised", "AO G AH N AY Z D"),
        ("1944", "N AY N T IY N F AO T IY F AO"),
        ("Dr.", "D AA K T AH"),
    ],
)
def test_british_speech_and_spelling_are_right(word, said):
    (entry,) = look_up(word, None)
    assert tuple(said.split()) in map(bare, entry.pronunciations)


@pytest.mark.parametrize(
    ("word", "said"), [("red", "EH D"), ("very", "V EH IY"), ("cat", "K AA T"), ("too", "T Y UW")]
)
def test_the_british_rules_excuse_nothing_else(word, said):
    (entry,) = look_up(word, None)
    assert tuple(said.split()) not in map(bare, entry.pronunciations)


def test_words_outside_the_dictionary_are_sounded_out():
    blorking, splimped = PhoneScorer.load(Bundle.open()).look_up("blorking splimped")
    assert blorking.guessed
    assert blorking.pronunciations[0] == ("B", "L", "AO1", "R", "K", "IH0", "NG")
    assert splimped.pronunciations[0] == ("S", "P", "L", "IH1", "M", "P", "T")
