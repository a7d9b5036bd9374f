import io
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from openpyxl import Workbook

from storage.enrolment import Entry
from ui import roster
from ui.roster import RosterError

CLASS = [Entry("Zoë O'Brien", "007"), Entry("李 伟", "12")]


def workbook(**sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        "Name,ID\nZoë O'Brien,007\n李 伟,12",
        "\ufeffSTUDENT ID;Full Name;\r\n007;Zoe\u0308  O'Brien ;\r\n;;\r\n12;李\u3000伟;\r\n",
        "sep=|\rStudents\r\rPupil|Student No.\rZoë O'Brien|007\r李 伟|12\r",
        "Class 7B, spring\nName:\tMs Lee\n\n"
        "Surname\tFirst name\tEmail\tID\nO'Brien\tZoë\tz@x\t007\n伟\t李\t\t12",
        'Name, Surname, ID\n"Zoë", "O\'Brien", 007\nName, Surname, ID\n李, 伟, 12\nTotal: 2,,',
        "First Name [Required],Last Name [Required],Name,id\nZoë,O'Brien,Z,007\n,,李 伟,12",
        workbook(
            Notes=[["See over"]],
            Class=[
                ["7B"],
                [],
                [None, "Student's name", "ID"],
                [None, "Zoë O'Brien", "007"],
                [],
                [None, "李 伟", 12.0],
            ],
        ),
    ],
)
def test_a_roster_as_people_save_it(content):
    assert roster.read(content.encode() if isinstance(content, str) else content) == CLASS


@pytest.mark.parametrize("line", ["Lopez, Ana", '"Lopez, Ana"'])
def test_in_one_column_a_comma_is_part_of_the_name(line):
    assert roster.read(f"Name\n{line}\n'=1+1".encode()) == [Entry("Lopez, Ana"), Entry("=1+1")]


def test_names_typed_or_pasted_from_a_sheet():
    assert (
        roster.typed(" Ana\n\nBen Lee\t\n")
        == roster.typed("Name\nAna\nBen Lee")
        == [Entry("Ana"), Entry("Ben Lee")]
    )
    assert roster.typed("Name\tID\nZoë O'Brien\t007\n李 伟\t12") == CLASS


def bomb():
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as zipped:
        zipped.writestr("xl/sharedStrings.xml", bytes(30_000_000))
    return file.getvalue()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "heading"),
        (b"Ana\nBen", "heading"),
        (b"Name,ID\n,,", "no names"),
        ("Name\nZoë".encode("cp1252"), "CSV UTF-8"),
        ("Name\nZoë".encode("utf-16"), "CSV UTF-8"),
        (b"Name,ID\nAna,1\n,2", "Row 3 needs a name"),
        (b"Name,ID\nLopez, Ana,1", "Row 2 has more cells"),
        (b'Name,ID\n"Ana,1\nBen,2', "Line 3 cannot be read"),
        (b"Name\nAna\nBen\nANA", "Rows 2 and 4 are both"),
        (b"Name,ID\nAna,1\nBen,1", "same ID"),
        (b"Name\n" + b"".join(b"N%d\n" % n for n in range(501)), "at most 500"),
        (b"\xd0\xcf\x11\xe0", "old or locked"),
        (workbook(A=[["Name"], ["Ana"]])[:-30], "cannot be read"),
        (workbook(A=[["Name"], ["Ana"]], B=[["Name"], ["Ben"]]), "Several sheets have names: A, B"),
        (bomb(), "too large"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_roster_that_is_unclear_is_refused_with_the_cause(content, message):
    with pytest.raises(RosterError, match=message):
        roster.read(content)
