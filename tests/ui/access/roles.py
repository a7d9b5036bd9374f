"""The people in the tables beside this file, which are written apart from the rules in the source.

Each row asks about one learner, Ana, who has not agreed to research, and about her class.
In VISITS, a row names who is shown the page. In EVENTS and ROUTES, it names who gets through and
what is sent; for anybody else, nothing may change. An event's row is its page's address and its
name, with its inputs, and then its event data if it has any. A trailing `?` tells two rows apart.
"""

NOBODY, ANA, CLASSMATE, TEACHER, COLLEAGUE, RESEARCHER = EVERYBODY = (
    "nobody", "Ana", "a classmate", "her teacher", "another teacher", "a researcher",
)  # fmt: skip
LEARNERS, TEACHERS = (ANA, CLASSMATE), (TEACHER, COLLEAGUE)
SPEAKERS = LEARNERS + TEACHERS
SIGNED_IN = (*SPEAKERS, RESEARCHER)
