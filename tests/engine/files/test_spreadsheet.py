import pytest

from engine.files.spreadsheet import SpreadsheetError, decode, read_workbook
from tests.workbooks import xlsx


def test_a_number_is_read_with_the_zeros_that_it_is_shown_with():
    shown = {"00000": "00042", '"S"000': "S042", r"00\-00": "00-42", "0.00": "42", "0": "42"}

    def format_cells(book):
        for cell, number_format in zip(book["A"][2][1:], shown, strict=False):
            cell.number_format = number_format
        book["A"]["B3"].number_format = book["A"]["C3"].number_format = "000"
        book["Old"].sheet_state = "hidden"

    rows = [[], [None, *[42] * len(shown)], [None, 12345, "7"]]
    assert read_workbook(xlsx(format_cells, A=rows, Old=[["x"]])).sheets == {
        "A": [[], ["", *shown.values()], ["", "12345", "7", "", "", ""]]
    }


@pytest.mark.parametrize(
    ("sheets", "stray"),
    [(100, "CV5000"), (1, "XFD1048576"), (1, "A1048576"), (1, "ALL90000")],
    ids=["many sheets", "the far corner", "the last row", "3 GB of empty cells"],
)
def test_a_small_file_that_spans_too_much_is_refused(sheets, stray):
    def scatter(book):
        for sheet in book:
            sheet[stray] = "x"

    with pytest.raises(SpreadsheetError, match="too large"):
        read_workbook(xlsx(scatter, **{f"S{n}": [["Name"]] for n in range(sheets)}))


@pytest.mark.parametrize("text", ["Hélène Benoît", "Iñigo Núñez", "Søren Kjær", "Inês Simões"])
def test_where_several_encodings_fit_western_european_comes_first_and_the_others_follow(text):
    first, *others = decode(text.encode("cp1252")).items()
    assert first == ("cp1252", text)
    assert "cp1250" in dict(others)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_has_no_rivals_however_odd_its_text(encoding):
    text = "Zoë;李;Иван;∑≈~~##;محمد"
    assert list(decode(text.encode(encoding)).values()) == [text]
