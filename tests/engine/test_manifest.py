import pytest

from engine.attempt import Answer, Attempt
from engine.manifest import ManifestError, read_manifest

CLEAN = 'id,audio,part,question\nzoë,a.wav,1,"Where, and why?"\nbo,b.wav,,\nzoë,c.wav,1,When?\n'


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "m.csv").write_bytes(
            content if isinstance(content, bytes) else content.encode()
        )
        return read_manifest(tmp_path / "m.csv")

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Class 4B,,,\n\n" + CLEAN + ",,,\n\n",
        "sep=;\nID; Audio ;Part;Question\nzoë;a.wav;1,0;Where, and why?\n"
        "bo;b.wav\nzoë;c.wav;Part 1;When?",
        "audio\tid\tquestion\tpart\tnotes\na.wav\tzoë\tWhere, and why?\t1.0\tx\n"
        "b.wav\tbo\nc.wav\tzoë\tWhen?",
    ],
)
def test_manifests_as_people_save_them(read, tmp_path, content):
    first = Answer(audio=tmp_path / "a.wav", question="Where, and why?")
    assert read(content) == [
        Attempt(
            id="zoë", part=1, answers=(first, Answer(audio=tmp_path / "c.wav", question="When?"))
        ),
        Attempt(id="bo", part=3, answers=(Answer(audio=tmp_path / "b.wav"),)),
    ]


def test_rows_without_an_id_are_attempts_of_their_own(read):
    assert [(a.id, a.part) for a in read("audio,text\na.wav,Hello\na.wav,\n")] == [
        ("a.wav", 2),
        ("a.wav", 3),
    ]


def test_a_single_column_may_hold_commas(read):
    assert read("transcript\nWell, yes\n")[0].answers[0].transcript == "Well, yes"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "header row"),
        ("audio\n", "no rows"),
        ("audio,part\na.wav,7", "line 2: expected a part"),
        ("id,audio,part\nx,a.wav,1\nx,b.wav,3", "line 3: .* different parts"),
        ("audio,part\na.wav,2", "give the text"),
        ("audio,question\na.wav,Where, and why?", "line 2: more cells"),
        ('audio,question\na.wav,"Where\nb.wav,Why', "line 2"),
        ("audio,Audio\na,b", "twice"),
        ("id,audio\nx,\n", "line 2: .*audio or a transcript"),
        pytest.param("audio\n" + "a\n" * 100_001, "over 100,000 rows", id="rows"),
        pytest.param("id,audio\n" + "x,a\n" * 51, "line 52: .* at most 50", id="answers"),
        pytest.param("transcript\n" + "a" * 200_000, "over 30,000 characters", id="cell"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_errors_name_the_cause(read, content, message):
    with pytest.raises(ManifestError, match=message):
        read(content)
