"""Titles and totals in words that no list has, and learners who look a little like them."""

import pytest

from ui.files.rosters import roster

NAMES = ["Bo Ek", "Cy Ng", "Di Wu"]
BARE = "Name\nBo Ek\nCy Ng\nDi Wu\n"
MARKS = "Name,Quiz,Talk\nBo Ek,4,2\nCy Ng,5,2\nDi Wu,7,3\n"
IDS = "Name,ID,Class\nBo Ek,1001,7B\nCy Ng,1002,7B\nDi Wu,1003,7B\n"
NUMBERED = "No,Name,Quiz\n1,Bo Ek,4\n2,Cy Ng,5\n3,Di Wu,7\n"


@pytest.mark.parametrize(
    ("content", "causes"),
    [
        (BARE + "3 wanafunzi", ["a figure"]),
        (BARE + "Waiting for forms", ["a phrase"]),
        (BARE + "Mrs Oh", ["a title"]),
        (BARE + "WASICHANA", ["capitals"]),
        (MARKS + "\nJo Oh,,", ["stands apart"]),
        (MARKS + "Wastani,5.3,", ["the mean"]),
        (MARKS + "Wastani Wote,5.33,2.33", ["the mean"]),
        (MARKS + "Total,16,7\nUpper Quartile,6,3\nLowest,4,2", ["between two"]),
        (IDS + "Idadi,3,", ["one word"]),
        (NUMBERED + ",Waliofaulu,2\n,Mwalimu Mkuu,", ["not numbered"] * 2),
        ("Name,Quiz\nOwls,\nBo Ek,4\nFoxes,\nCy Ng,5\nDi Wu,7", ["above a group"] * 2),
        ("Name,ID\nRoom East,\nBo Ek,1\nRoom West,\nCy Ng,2\nDi Wu,3", ["above a group"] * 2),
        (BARE + "Blue Team", ["no name"]),
    ],
    ids=lambda value: value[-20:] if isinstance(value, str) else "",
)
def test_a_row_that_is_unlike_the_rest_is_doubted(content, causes):
    found = roster.read(content.encode())
    assert [one.name for one in found.entries] == NAMES
    assert all(cause in said for cause, said in zip(causes, found.unclear, strict=True))


@pytest.mark.parametrize(
    ("above", "row"),
    [
        (BARE, "Sukarno"),
        (BARE, "Max"),
        (BARE, "\nEd Oh"),
        (BARE, "ed oh"),
        (BARE, "ED OH"),
        (BARE, "Omar al-Amin"),
        (BARE, "Wei (Will) Li"),
        (MARKS, "Ed Oh,,"),
        (MARKS, "Dev,5,2"),
        (MARKS, "Sukarno,,"),
        (MARKS, "Ed Oh,5.3,3"),
        (IDS, "Ed Oh,,"),
        (IDS, "ED OH,,7B"),
        (IDS, "Sukarno,,7B"),
        (IDS, "Count,1004,"),
        (NUMBERED, ",Ed Oh,6"),
        (NUMBERED, "4,Sukarno,"),
    ],
    ids=lambda value: value[:12],
)
def test_a_learner_who_differs_in_an_ordinary_way_is_added(above, row):
    found = roster.read((above + row).encode())
    assert (len(found.entries), found.unclear) == (4, [])
