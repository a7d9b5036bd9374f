"""Make `engine/data/word_levels.txt` from the CEFR-J and Octanove word lists.

python -m train.criteria.word_lists FOLDER > engine/data/word_levels.txt
"""

import csv
import textwrap
from pathlib import Path

import typer

from engine.files.data_files import CEFR
from engine.text.readings import plain

CREDIT = """\
# Headwords by CEFR level. A word stands under its easiest level, after the level's name.
# A1 to B2 are from the CEFR-J Wordlist 1.5, compiled by Yukio Tono, Tokyo University of Foreign
# Studies. C1 and C2 are from the Octanove Vocabulary Profile 1.0, by Octanove Labs. Parts of speech
# and entries of several words were left out. This file is under Octanove's terms, CC BY-SA 4.0."""


def main(folder: Path) -> None:
    levels: dict[str, str] = {}
    for path in sorted(folder.glob("*vocabulary-profile*.csv")):
        for row in csv.DictReader(path.read_text("utf-8-sig").splitlines()):
            for word in map(str.strip, plain(row["headword"]).split("/")):
                if word.replace("-", "").isalpha():
                    levels[word] = min(levels.get(word, CEFR[-1]), row["CEFR"])
    typer.echo(CREDIT)
    for level in CEFR:
        words = " ".join(sorted(word for word, own in levels.items() if own == level))
        typer.echo(f"\n{level}\n{textwrap.fill(words, 100, break_on_hyphens=False)}")


if __name__ == "__main__":
    typer.run(main)
