"""Signing in to a school: accounts, sessions and invitations."""

import re
from dataclasses import dataclass
from datetime import timedelta
from itertools import count

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from engine.errors import InputError
from storage.db.database import Database
from storage.db.tables import InvitationRow, PersonRow, Role, SessionRow, now
from storage.errors import NotFoundError
from storage.people import passwords, people
from storage.people.person import Person, checked_name, tidy, unaccented

IDLE, LONGEST = timedelta(hours=2), timedelta(hours=12)
NOTE_USE_EVERY = timedelta(minutes=5)
INVITATIONS_LAST = timedelta(days=7)
USERNAME = re.compile(r"[\w.@+-]{2,60}")
WRONG = "That username or password is wrong."


@dataclass(frozen=True)
class NewAccount:
    name: str
    username: str
    password: str


@dataclass(frozen=True)
class Invitation:
    role: Role
    without_account: list[Person]  # whom the first teacher may say that they are


class Accounts:
    """Every method that signs somebody in returns the new session's token."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def signed_in(self, token: str) -> Person | None:
        """Find whose session this is. None if it has ended."""
        found = self._session(token)
        return found[1] if found else None

    def renew_session(self, token: str) -> Person | None:
        """Record that the session is in use, so that it does not time out. Gives its person."""
        if (found := self._session(token)) is None:
            return None
        row, person = found
        if row.used_at < now() - NOTE_USE_EVERY:
            with self._database.transaction(one_row=True) as session:
                session.execute(
                    update(SessionRow).filter_by(digest=row.digest).values(used_at=now())
                )
        return person

    def sign_in(self, username: str, password: str) -> str:
        with self._database.reading() as session:
            row = _named(session, username)
        # Outside any transaction, since it is slow by design.
        stored, ways = (
            row.password_hash if row else None,
            dict.fromkeys([password, _normalised(password)]),
        )
        if not (any(passwords.matches(stored, way) for way in ways) and row):
            raise InputError(WRONG)
        with self._database.transaction() as session:
            still = session.get(PersonRow, row.id)
            if still is None or still.password_hash != row.password_hash:
                raise InputError(WRONG)
            return open_session(session, still)

    def sign_out(self, token: str) -> None:
        with self._database.transaction() as session:
            session.execute(delete(SessionRow).filter_by(digest=passwords.digest(token)))

    def browser_proof(self, username: str) -> str:
        """Give a secret that marks a browser as having signed in with the present password."""
        with self._database.reading() as session:
            row = _named(session, username)
            return passwords.digest((row and row.password_hash) or passwords.token())

    def change_password(self, person: Person, password: str) -> str:
        """Change the password, and sign out every other browser."""
        hashed = passwords.checked_hash(password, person.username or "")
        with self._database.transaction() as session:
            set_password(session, row := session.get_one(PersonRow, person.id), hashed)
            return open_session(session, row)

    def reset_password(self, username: str) -> str:
        """Give an account a new password, and return it. For whoever runs the server."""
        hashed = passwords.hashed(password := new_password())
        with self._database.transaction() as session:
            if (row := _named(session, username)) is None:
                raise NotFoundError(f"Nobody has the username {username}.")
            set_password(session, row, hashed)
        return password

    def invite_first_teacher(self) -> str | None:
        """Make a new token for the first teacher, ending any earlier one. None once one exists."""
        teachers = (
            select(PersonRow.id).filter_by(role="teacher").where(PersonRow.username.is_not(None))
        )
        with self._database.transaction() as session:
            session.execute(delete(InvitationRow).filter_by(first=True))
            return None if session.scalar(teachers) else _invite(session, "teacher", first=True)

    def invite(self, teacher: Person, role: Role) -> str:
        if not (teacher.role == "teacher" and teacher.username):
            raise InputError("Only a teacher who has signed in can invite somebody.")
        with self._database.transaction() as session:
            return _invite(session, role, first=False)

    def invitation(self, token: str) -> Invitation:
        with self._database.reading() as session:
            row = _invitation(session, token)
            return Invitation(row.role, list(map(Person.of, _claimable(session, row))))

    def accept(self, token: str, new: NewAccount, person_id: str | None = None) -> str:
        """Make an account from an invitation.

        With `person_id`, the first teacher keeps what they did here before there was sign-in.
        """
        self.invitation(token)
        columns = account_columns(new)
        with self._database.transaction() as session:
            invitation = _invitation(session, token)
            check_username_free(session, columns["username"])
            claimed = (row for row in _claimable(session, invitation) if row.id == person_id)
            row = next(claimed, None) or people.add(session, name="")
            for name, value in (columns | {"role": invitation.role}).items():
                setattr(row, name, value)
            session.delete(invitation)
            return open_session(session, row)

    def _session(self, token: str) -> tuple[SessionRow, Person] | None:
        own = select(SessionRow).filter_by(digest=passwords.digest(token)).where(~_is_over())
        with self._database.reading() as session:
            if (row := session.scalar(own)) is None:
                return None
            return row, Person.of(session.get_one(PersonRow, row.person_id))


def new_password() -> str:
    return passwords.legible(3, 4)


def _normalised(typed: str) -> str:
    """Repair a generated password that a child copied in capitals, or without its hyphens."""
    group = f"([{passwords.LEGIBLE}]{{4}})"
    found = re.fullmatch(group * 3, re.sub(r"[\s-]", "", typed.lower()))
    return "-".join(found.groups()) if found else typed


def set_password(session: Session, row: PersonRow, hashed: str) -> None:
    row.password_hash, row.signed_in_at = hashed, None
    session.execute(delete(SessionRow).filter_by(person_id=row.id))


def new_username(session: Session, name: str) -> str:
    """Make a free username that any keyboard can type."""
    words = re.sub(r"[^a-z ]", "", unaccented(name)).split()
    stem = ".".join(words[:1] + words[1:][-1:])[:24].rstrip(".")
    stem = stem if len(stem) > 1 else "learner"
    taken = set(
        session.scalars(select(PersonRow.username).where(PersonRow.username.startswith(stem)))
    )
    return next(free for n in count(1) if (free := stem + str(n) * (n > 1)) not in taken)


def as_username(typed: str) -> str:
    return tidy(typed).casefold()


def account_columns(new: NewAccount) -> dict[str, str]:
    name, username = checked_name(new.name), as_username(new.username)
    if not USERNAME.fullmatch(username):
        raise InputError("Use a username of 2 to 60 letters, numbers or dots, with no spaces.")
    hashed = passwords.checked_hash(new.password, username)
    return {"name": name, "username": username, "password_hash": hashed}


def _named(session: Session, username: str) -> PersonRow | None:
    return session.scalar(select(PersonRow).filter_by(username=as_username(username)))


def check_username_free(session: Session, username: str) -> None:
    if _named(session, username):
        raise InputError("Somebody already has that username. Choose another.")


def _is_over() -> ColumnElement[bool]:
    return (SessionRow.used_at < now() - IDLE) | (SessionRow.created_at < now() - LONGEST)


def open_session(session: Session, row: PersonRow) -> str:
    session.execute(delete(SessionRow).where(_is_over()))
    token, row.signed_in_at = passwords.token(), now()
    session.add(SessionRow(digest=passwords.digest(token), person_id=row.id))
    return token


def _invite(session: Session, role: Role, *, first: bool) -> str:
    token = passwords.token()
    session.add(InvitationRow(digest=passwords.digest(token), role=role, first=first))
    return token


def _invitation(session: Session, token: str) -> InvitationRow:
    row = session.get(InvitationRow, passwords.digest(token))
    if row is None or row.created_at < now() - INVITATIONS_LAST:
        raise NotFoundError("This link was already used, or is too old. Ask for a new one.")
    return row


def _claimable(session: Session, invitation: InvitationRow) -> list[PersonRow]:
    teachers = people.WITHOUT_ACCOUNT.filter_by(role="teacher")
    return list(session.scalars(teachers)) if invitation.first else []
