import json
import sys

import pytest

import app
from engine.errors import OracyError
from engine.files.text_files import TextFileError
from storage.classes.enrolment import RosterEntry
from tests.workbooks import XLS, ods, xlsx
from ui.files.rosters import roster, vocabulary
from ui.files.rosters.roster import RosterChoices

CLASS = [RosterEntry("Zoë O'Brien", "007"), RosterEntry("李 伟", "12")]
CELLS = [["7B"], [], [None, "Student's name", "ID"], [None, "Zoë O'Brien", "007"], []]
CELLS += [[None, "李 伟", 12.0]]


def read(content, **choices):
    return roster.read(
        content.encode() if isinstance(content, str) else content, RosterChoices(**choices)
    )


def people(content, **choices):
    """As "Name=ID; Name", from a roster that is clear."""
    found = read(content, **choices)
    assert found.unclear == []
    return "; ".join("=".join(filter(None, [one.name, one.reference])) for one in found.entries)


def short(value):
    return value[:24] if isinstance(value, str) else ""


@pytest.mark.parametrize(
    "content",
    [
        "Name,ID\nZoë O'Brien,007\n李 伟,12",
        "\ufeffSTUDENT ID;Full Name;\r\n007;Zoe\u0308  O'Brien ;\r\n;;\r\n12;李\u3000伟;\r\n",
        "sep=|\rStudents\r\rPupil|Student No.\rZoë O'Brien|007\r李 伟|12\r",
        "Class 7B, spring\nName:\tMs Lee\n\n"
        "Surname\tFirst name\tEmail\tID\nO'Brien\tZoë\tz@x\t007\n李\t伟\t\t12",
        'Name, Surname, ID\n"Zoë", "O\'Brien", 007\nName, Surname, ID\n伟, 李, 12\nTotal: 2,,',
        "First Name [Required],Last Name [Required],Name,id\nZoë,O'Brien,Z,007\n,,李 伟,12",
        'Name,ID\n\u200bZoë O\'Brien,="007"\n李 伟,12.0',
        "ID,Student,\n,First,Last\n007,Zoë,O'Brien\n12,伟,李",
        "Name\tID\r\nZoë O'Brien\t007\r\n李 伟\t12".encode("utf-16"),
        xlsx(Notes=[["See over"]], Class=CELLS),
        ods(CELLS),
        XLS.read_bytes(),
    ],
    ids=short,
)
def test_a_roster_as_people_save_it(content):
    found = read(content)
    assert (found.entries, found.unclear) == (CLASS, [])


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Name,Surname\nAmelia,Li\nLi,Li\nHanna,Han", "Amelia Li; Li Li; Hanna Han"),
        ("Name,Surname\nAmelia Li,Li\nTom de Wit,de Wit", "Amelia Li; Tom de Wit"),
        ("Name,Surname\nAnna Lee,Lee\nBo,Ek\nCy,Ng", "Anna Lee Lee; Bo Ek; Cy Ng"),
        ("Nr.;Vorname;Name\n1;Jörg;Weiß", "Jörg Weiß"),
        ("Nom;Prénom;N° étudiant\nLe Gall;Maël;04", "Maël Le Gall=04"),
        ("Primer apellido;Segundo apellido;Nombre\nRuiz;Gil;Eva", "Eva Ruiz Gil"),
        (
            "Roepnaam;Tussenvoegsel;Achternaam\nBas;van der;Berg\nEls;;Kok",
            "Bas van der Berg; Els Kok",
        ),
        ("Фамилия;Имя;Отчество\nОрлов;Олег;Ильич", "Олег Орлов"),
        ("序号,学号,姓名\n1,0301,王芳", "王芳=0301"),
        ("STT,Họ và tên\n1,Trần Thị Mai", "Trần Thị Mai"),
        ("氏名 / Name\n山田 花子", "山田 花子"),
        ('Name\nBell, Sam\n"Bell, Jr., Al"\nEd Fox, III', "Sam Bell; Al Bell Jr.; Ed Fox III"),
        ("Apellidos, Nombre;Nota, oral\nRuiz Gil, Eva;7,5", "Eva Ruiz Gil"),
        ('"First name, Surname",ID\n"Sam, Bell",1', "Sam Bell=1"),
        ('"Name (First, Last)"\n"Sam, Bell"', "Sam Bell"),
        ("Student_Number\tLastFirst\n0081\tBell, Sam", "Sam Bell=0081"),
        ("Surname Forename,Adno\nBELL Sam,00412", "BELL Sam=00412"),
        ("Student,Name\n1041,Sam Bell", "Sam Bell=1041"),
        ("Name,Name (teacher)\nSam Bell,Ms Oh", "Sam Bell"),
        ("Name\n'=A1", "=A1"),
        ("名,姓\n花子,鈴木\nサム,ベル\nBo,Ek", "鈴木 花子; サム ベル; Bo Ek"),
        ("Name\n박, 지민", "박 지민"),
        ("Name;Vorn.\nWeiß;Jörg", "Jörg Weiß"),
        ("Time,Please enter your full name:\n9:00,Bo Ek", "Bo Ek"),
        ("Ruiz Gil, Ana María\nSanz Mora, Eva", "Ana María Ruiz Gil; Eva Sanz Mora"),
        ("Name\nRuiz Gil, Ana María", "Ana María Ruiz Gil"),
        ("de la Rosa, Juan Luis", "Juan Luis de la Rosa"),
        ("Name,Country\nBo,Sweden\nCy,Peru", "Bo; Cy"),
        ("Name,Oral Test,Final Exam\nBo,1,2\nCy,3,4", "Bo; Cy"),
    ],
    ids=short,
)
def test_a_name_is_put_together_from_its_columns(content, expected):
    assert people(content) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Name,ID,Email\nBo Ek,,a@x.se\nBo Ek,,b@x.se", "Bo Ek=a@x.se; Bo Ek=b@x.se"),
        ("Name,ID,Email\nBo Ek,5,a@x.se\nCy Ng,-,b@x.se", "Bo Ek=5; Cy Ng=b@x.se"),
        ("Name,Student ID,SIS ID\nBo Ek,,09", "Bo Ek=09"),
        ("Last Name,First Name,Username,Student ID\nEk,Bo,bek,", "Bo Ek=bek"),
        ("No.,Name\n1,Bo Ek", "Bo Ek"),
        ("Name,Guardian,Email\nBo Ek,Ulla Ek,home@x.se", "Bo Ek"),
        ("Name,Email,Huoltaja\nBo Ek,ulla@x.se,Ulla Ek", "Bo Ek"),
        ("Name,Guardian,Email\nSam Ek,Ulla Ek,sam@x.se", "Sam Ek=sam@x.se"),
        ("Name,Guardian,Student email\nBo Ek,Ulla Ek,s4@x.se", "Bo Ek=s4@x.se"),
        ("Pupil,,Parent,\nName,Year,Name,Email\nBo Ek,7,Ulla Ek,u@x.se", "Bo Ek"),
        ("ID,Began,Ended,Email,Name\n1,9:00,9:05,b@x.se,Bo Ek", "Bo Ek=b@x.se"),
        ("ID,Name,Email\n1,Bo Ek,b@x.se", "Bo Ek=1"),
    ],
    ids=short,
)
def test_the_id_is_the_best_that_is_filled_in(content, expected):
    assert people(content) == expected


@pytest.mark.parametrize(
    "content",
    [
        "ID,Name,ID,Name\n1,Bo Ek,3,Di Wu\n2,Cy Ng,,",
        "Group A,,,Group B,\nName,ID,,Pupil,ID\nBo Ek,1,,Di Wu,3\nCy Ng,2,,,",
        "No,Name,ID,Quiz,No,Name,ID,Quiz\n1,Bo Ek,1,4,3,Di Wu,3,\n2,Cy Ng,2,5",
        "First,Last,ID,,First,Last,ID\nBo,Ek,1,,Cy,Ng,2\n,,,,Di,Wu,3",
        "Name,ID\nBo Ek,1\n\nRoom 12,\nID,Surname,Forename\n2,Ng,Cy\n3,Wu,Di",
    ],
    ids=short,
)
def test_every_list_on_a_sheet_is_read(content):
    assert sorted(people(content).split("; ")) == ["Bo Ek=1", "Cy Ng=2", "Di Wu=3"]


@pytest.mark.parametrize(
    ("content", "passed_over"),
    [
        ('Student,ID,Quiz\n  Points Possible,,5\n"Ek, Bo",1,4\n"Student, Test",2,', ["2", "4"]),
        ("Surname,Forename,Email,Quiz\nDate,,,3 May\nPoints,,,20\nEk,Bo,b@x.se,4", ["2", "3"]),
        ("Name,Quiz\nBo Ek,4\n\nGroup mean,4\nMax,4\nMin,4\nCount,1", ["4", "5", "6", "7"]),
        ("Name;Vorname;Note\nEk;Bo;2\nDurchschnitt;;2,0", ["3"]),
        ("Name,ID\nBo Ek,41\nTotal,1", ["3"]),
        ("Last Name,First Name\nEk,Bo\nOh_PreviewUser,Ms", ["3"]),
        ("Name\tRole\nMs Oh\tOrganizer\nBo Ek\tAttendee", ["2"]),
        ("Spring\nName,ID\nBo Ek,1\nBo Ek,1\nPrinted on 3/5/2027,", ["1", "4", "5"]),
        ("Year 9\nBo Ek", ["1"]),
        ("Class list\nBo Ek\n1 pupils\nNumber of learners", ["1", "3", "4"]),
        ("Name,Quiz\nBo Ek,4\nMean,4.0", ["3"]),
        ("ID,Name\n5,Bo Ek\nTotal,1", ["3"]),
        ("Name,Role\nBo Ek,Pupil\nUlla Ek,Guardian\nAl Oh,Administrator", ["3", "4"]),
        ("Name,Kind\nBo Ek,Student\nAl Oh,Teacher", ["3"]),
        ("Name,Status\nBo Ek,Active\nCy Ng,Withdrawn", ["3"]),
        ("Name,Quiz\nBoys,\nBo Ek,4\nStd. Dev.,0", ["2", "4"]),
    ],
    ids=short,
)
def test_rows_that_are_not_learners_are_passed_over_and_listed(content, passed_over):
    assert people(content).partition("=")[0] == "Bo Ek"
    assert [line.place for line in read(content).passed_over] == passed_over


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Name\nCount\nMark\nMax", "Count; Mark; Max"),
        ("Name,Mark\nBo,4\nMax,5\nMark,3", "Bo; Max; Mark"),
        ("Name,ID\nBo Ek,11\nCount,12", "Bo Ek=11; Count=12"),
        (
            "Name,Mark\nCount Orlov,4\nMax Min Lee,3\nTotal Okoro,2",
            "Count Orlov; Max Min Lee; Total Okoro",
        ),
        ("Surname,Forename,Mark\nDate,Ken,4\nEk,Bo,3", "Ken Date; Bo Ek"),
        ("First,Last,Type\nJim,Last,Student\nNimi,Ho,Student", "Jim Last; Nimi Ho"),
        ("Name,Mark\nMin Do,4\nBo Ek,4\nMax Mark,4", "Min Do; Bo Ek; Max Mark"),
        ("Name,Email\nMark Weight,m@x.se", "Mark Weight=m@x.se"),
        ("Bo\nNimi\nCy", "Bo; Nimi; Cy"),
        ("Mark Grade\nBo Ek", "Mark Grade; Bo Ek"),
    ],
    ids=short,
)
def test_a_person_whose_name_is_also_a_label_is_kept(content, expected):
    assert people(content) == expected


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (" Bo\n\nCy Ng\t\n", "Bo; Cy Ng"),
        ("1. Bo Ek\n2) Cy Ng", "Bo Ek; Cy Ng"),
        ("Ek, Bo\nNg, Cy", "Bo Ek; Cy Ng"),
        ("1;Bo Ek;b@x.se\n2;Cy Ng;c@x.se", "Bo Ek=b@x.se; Cy Ng=c@x.se"),
        ("Bo Ek, 00412\nCy Ng, 00413", "Bo Ek=00412; Cy Ng=00413"),
        ("Bo Ek\t85\nCy Ng\t100", "Bo Ek; Cy Ng"),
    ],
    ids=short,
)
def test_a_list_with_no_headings(content, expected):
    assert people(content) == people(content, typed=True) == expected


@pytest.mark.parametrize(
    ("encoding", "content", "expected"),
    [
        ("cp1252", "N°;Nom;Prénom;€\n1;Lefèvre;Hélène;½", "Hélène Lefèvre"),
        ("cp1250", "Jméno;Příjmení\nJiří;Dvořák", "Jiří Dvořák"),
        ("cp1250", "Name\nPaweł Wąsik", "Paweł Wąsik"),
        ("cp1250", "Név\nSzűcs Gergő", "Szűcs Gergő"),
        ("cp1257", "Vārds;Uzvārds\nJānis;Bērziņš", "Jānis Bērziņš"),
        ("cp1251", "Фамилия;Имя\nОрлов;Олег", "Олег Орлов"),
        ("cp1254", "Öğrenci No;Adı;Soyadı\n4;Ayşe;Yılmaz", "Ayşe Yılmaz=4"),
        ("cp932", "氏名\n山田 花子", "山田 花子"),
        ("gbk", "姓名\n王芳", "王芳"),
        ("cp949", "이름\n김민준", "김민준"),
    ],
    ids=short,
)
def test_excels_plain_csv_is_read_and_its_accents_are_put_up_for_checking(
    encoding, content, expected
):
    assert people(content.encode(encoding)) == expected
    assert "check the spelling" in read(content.encode(encoding)).notes[-1]
    assert read(content).notes == []


def test_a_heading_over_two_columns_keeps_both_parts_of_the_name():
    found = read("Họ và tên,,Lớp\nPhạm Thu,Hà,6A\nVũ Đức,Anh,6A")
    assert [one.name for one in found.entries] == ["Phạm Thu Hà", "Vũ Đức Anh"]
    assert found.unclear == ["Column B has no heading. It was taken as the rest of each name."]


def test_hidden_rows_are_passed_over_unless_they_are_ticked():
    def hide(book):
        book["A"].row_dimensions[3].hidden = True

    rows = [["Name"], ["Bo Ek"], ["Cy Ng"], ["Di Wu"]]
    for content in (xlsx(hide, Notes=[["x"]], A=rows), ods(rows, hidden=[3])):
        assert people(content) == "Bo Ek; Di Wu"
        assert people(content, keep=["3"]) == "Bo Ek; Cy Ng; Di Wu"


def test_the_right_spelling_can_be_chosen():
    content = "Name\nAyşe Yılmaz".encode("cp1254")
    assert read(content).spellings["cp1254"] == "Ayşe Yılmaz"
    assert people(content, encoding="cp1254") == "Ayşe Yılmaz"


def test_zeros_that_only_a_cells_format_shows_are_kept_or_warned_of():
    def pad(book):
        book["A"]["B2"].number_format = "00000"

    rows = [["Name", "ID"], ["Bo Ek", 42]]
    assert people(xlsx(pad, A=rows)) == "Bo Ek=00042"
    assert "should start with zeros" in read(ods(rows)).notes[0]


@pytest.mark.parametrize(
    ("content", "cause", "choices", "expected"),
    [
        ("Bo,Ek\nCy,Ng", "columns A, B", {"uses": ["first", "last"]}, "Bo Ek; Cy Ng"),
        (
            "Igama,Inani\nBo,4",
            "“Inani” seems to be a heading",
            {"heading_row": 1, "uses": ["name"]},
            "Bo",
        ),
        ("Surname,Called\nEk,Bo", "rest of each name", {"uses": ["last", "first"]}, "Bo Ek"),
        ("Name,ID,Name\nBo,1,Ms Ek", "or other people", {"uses": ["name", "id"]}, "Bo=1"),
        ("Name,Year,Name,Phone\nBo,7,Cy,5", "or other people", {"uses": ["name"]}, "Bo"),
        ("Name,,Quiz\nEk,Bo,4", "rest of each name", {"uses": ["last", "first"]}, "Bo Ek"),
        ("Name,Igama\nEk,Bo", "rest of each name", {"uses": ["last", "first"]}, "Bo Ek"),
        ("Email,Who?\nb@x.se,Bo", "No column is known", {"uses": ["", "name"]}, "Bo"),
        ("Name,Role\nBo,Student\nCy,Mentor", "role “Mentor”", {"keep": ["3"]}, "Bo; Cy"),
        ("Name,Status\nBo,Active\nCy,On hold", "“On hold”", {"keep": ["3"]}, "Bo; Cy"),
        ("Name,Notes\nBo,\nCy,withdrawn", "“withdrawn”", {"keep": ["3"]}, "Bo; Cy"),
        ("Ruiz Gil, Ana María", "two people", {"keep": ["1"]}, "Ana María Ruiz Gil"),
        ("Name (A),Name (B)\nBo,Cy", "has names too", {"uses": ["name", "name"]}, "Bo; Cy"),
        ("Name,Quiz\nBo Ek,4\nCount,3", "a person or a total", {"keep": ["3"]}, "Bo Ek; Count"),
        (
            "Igama\nBo Ek\nCy Ng",
            "a person or a heading",
            {"heading_row": 1, "uses": ["name"]},
            "Bo Ek; Cy Ng",
        ),
        ("Name,ID\nBo,1\nCy,1", "Row 2 has the same ID", {"uses": ["name"]}, "Bo; Cy"),
        ("Name\nBo\nCy\nBO", "Row 2 has the same name", {"leave": ["2"]}, "Cy; BO"),
        ("Name,ID\nBo,1.2E+11", "rounded the ID", {"uses": ["name"]}, "Bo"),
        (xlsx(A=[["Name"], ["Bo"]], B=[["Name"], ["Cy"]]), "names: A, B", {"sheet": "B"}, "Cy"),
    ],
    ids=short,
)
def test_what_is_ambiguous_is_named_and_a_choice_settles_it(content, cause, choices, expected):
    assert cause in read(content).unclear[0]
    assert people(content, **choices) == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no names"),
        ("Name,ID\n,,", "no names"),
        ("1,2\n3,4", "No column is known"),
        ("Name,ID\nBo,1\n,2", "Row 3, “2”: It has no name"),
        ("Name,ID\nEk, Bo,1", "more cells"),
        ("Bo, Cy, Di", "more than one name"),
        ("Name\nBo Ek\nCy Ng, Di Wu\nEd Oh", "two people"),
        ("Name,Bo Ek,Cy Ng\nLesen,1,2\nHören,3,4", "across the top"),
        ("Name,Bo,Cy\nGrammar,1,2\nFluency,3,4", "across the top"),
        ("Name\nRenÃ©e", "spoilt"),
        ("English B2\n\nBo Ek\nCy Ng", "a person or a heading"),
        ("Name\n?ucja", "spoilt"),
        ("Name\n" + "o" * 61, "at most 60"),
        ("Name\n" + "".join(f"N{n}\n" for n in range(501)), "at most 500"),
    ],
    ids=short,
)
def test_a_row_that_cannot_be_trusted_is_named_with_the_cause(content, cause):
    assert cause in read(content).unclear[0]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('Name,ID\n"Bo,1\nCy,2', "Row 2 cannot be read"),
        ("Name" + "\n" * 5_000 + "Bo", "past row 5,000"),
        ("<html><table>", "web page"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\0\0", "neither text nor a workbook"),
        (b"Name\nBo\0Ek\nCy Ng\n\n\n", "damaged"),
        (b"\xd0\xcf\x11\xe0", "cannot be read"),
        (bytes(roster.MAX_BYTES + 1), "at most 2 MB"),
    ],
    ids=short,
)
def test_a_file_that_no_choice_could_rescue_is_refused(content, cause):
    with pytest.raises(OracyError, match=cause):
        read(content)


@pytest.fixture
def oracy(tmp_path, monkeypatch, capsys):
    def oracy(content, *options):
        (file := tmp_path / "class.csv").write_text(content, "utf-8")
        monkeypatch.setenv("ORACY_HOME", str(tmp_path / "home"))
        monkeypatch.setattr(sys, "argv", ["oracy", "roster", str(file), *options])
        with pytest.raises((SystemExit, OracyError)) as ending:
            app.cli()
        assert list(tmp_path.iterdir()) == [file]
        return ending.value, capsys.readouterr()

    return oracy


def test_the_command_prints_who_would_be_added_and_what_was_passed_over(oracy):
    content = "Name,ID\nBo Ek,007\nZoë Ng,\nTotal,"
    ending, printed = oracy(content, "--json")
    assert ending.code == 0
    assert json.loads(printed.out) == [
        {"name": "Bo Ek", "id": "007"},
        {"name": "Zoë Ng", "id": None},
    ]
    assert "Passed over row 4, “Total”" in printed.err
    assert {"2    Bo Ek   007", printed.err.strip()} <= set(oracy(content)[1].out.splitlines())


def test_the_command_prints_no_json_for_an_ambiguous_file(oracy):
    ending, printed = oracy("Bo,Ek\nCy,Ng", "--json")
    assert isinstance(ending, OracyError) and "columns A, B" in str(ending)
    assert printed.out == ""


def test_a_misspelt_list_of_heading_words_is_named(tmp_path, monkeypatch):
    text = vocabulary.FILE.read_text("utf-8").replace("\nemail =", "\nemial =")
    monkeypatch.setattr(vocabulary, "FILE", path := tmp_path / "words.toml")
    path.write_text(text, "utf-8")
    with pytest.raises(TextFileError, match=r"words\.toml: headings\.emial: Extra key"):
        vocabulary._tables.__wrapped__()
