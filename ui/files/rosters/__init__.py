"""Read a class list.

`roster` opens the file, `read_columns` finds what each column holds, `read_rows` turns rows into
learners, and `non_learners` finds the rows that are something else.
"""
