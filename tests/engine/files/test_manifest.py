import pytest

from engine.attempt import Answer, Attempt
from engine.files.manifest import ManifestError, read_manifest
from tests.workbooks import ods, xlsx

CLEAN = 'id,audio,part,question\nzoë,a.wav,1,"Where, and why?"\nbo,b.wav,,\nzoë,c.wav,1,When?\n'
CELLS = [
    ["Class 4B"],
    [None, "ID", "Audio", "Part", "Question"],
    [None, "zoë", "a.wav", 1, "Where, and why?"],
    [None, "bo", "b.wav", None, None, "a note in the margin"],
    [None, "zoë", "c.wav", 1.0, "When?"],
]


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
        CLEAN.encode("cp1252"),
        CLEAN.encode("utf-16"),
        pytest.param(xlsx(Notes=[["See over"]], Work=CELLS), id="xlsx"),
        pytest.param(ods(CELLS), id="ods"),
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


def test_an_encoding_that_had_to_be_guessed_is_told(read, caplog):
    read(CLEAN)
    assert caplog.messages == []
    read(CLEAN.encode("cp1252"))
    assert "was read as Western European" in caplog.text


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
        pytest.param(xlsx(A=CELLS, B=CELLS), r"several sheets .*\(A, B\)", id="sheets"),
        pytest.param(
            xlsx(A=[[], ["audio", "part"], ["a", 7]]), "line 3: expected a part", id="row"
        ),
        pytest.param(xlsx(A=CELLS)[:-30], "m.csv: This file cannot be read", id="damaged"),
    ],
)
def test_errors_name_the_cause(read, content, message):
    with pytest.raises(ManifestError, match=message):
        read(content)
