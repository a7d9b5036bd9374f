"""The commands for whoever runs a school's server."""

from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from engine.errors import InputError
from storage.attempts import MAX_KEEP_DAYS
from ui.cli.commands import BundleOption, RunsOption

if TYPE_CHECKING:
    from storage.db.backup import BackupContents


def serve(
    host: Annotated[str, typer.Option(help="0.0.0.0 lets other computers in.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 7860,
    url: Annotated[str | None, typer.Option(help="The https:// address that people open.")] = None,
    certificate: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A PEM file.", show_default="Oracy's own"),
    ] = None,
    key: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="The certificate's PEM key.")
    ] = None,
    proxy: Annotated[
        str | None, typer.Option(help="The IP address of a proxy that serves HTTPS at --url.")
    ] = None,
    keep_days: Annotated[
        int | None,
        typer.Option(
            min=1, max=MAX_KEEP_DAYS, help="Delete older recordings.", show_default="keep them"
        ),
    ] = None,
    bundle: BundleOption = None,
    runs: RunsOption = None,
) -> None:
    """Serve the app for a school, with sign-in."""
    from ui.server import school

    school.serve(school.Network(host, port, url, certificate, key, proxy), bundle, keep_days, runs)


def worker(
    processes: Annotated[int, typer.Option(min=1, max=256, help="Each needs up to 3 GB.")] = 1,
    threads: Annotated[
        int | None,
        typer.Option(min=1, help="For each process.", show_default="its share of the cores"),
    ] = None,
    bundle: BundleOption = None,
) -> None:
    """Score for a server. Needs its ORACY_DATABASE_URL, ORACY_REDIS_URL and ORACY_HOME."""
    from ui.scoring import cluster

    cluster.work(bundle, processes, threads)


def move() -> None:
    """Move the school from SQLite to the empty database at ORACY_DATABASE_URL, once stopped."""
    from engine.feedback.wording import counted
    from storage.db import moving
    from storage.db.database import default_home, default_url
    from storage.db.postgres import URL_VARIABLE

    if not (url := default_url()):
        raise InputError(f"Set {URL_VARIABLE} to the PostgreSQL database to move to")
    attempts, old = moving.move(default_home(), url)
    typer.echo(f"Moved {counted(attempts, 'attempt')}. The recordings stay in {default_home()}")
    typer.echo(f"The SQLite database is now {old}. Delete it once you are sure.")


def backup(
    file: Annotated[
        Path | None,
        typer.Argument(help="A new zip file, or a folder.", show_default="oracy-DATE-TIME.zip"),
    ] = None,
) -> None:
    """Copy the database and the recordings to one file. The app may be running."""
    from storage.db.backup import back_up
    from storage.db.database import default_home, default_url

    target = file or Path()
    if target.is_dir():
        target /= f"oracy-{datetime.now():%Y-%m-%d-%H%M%S}.zip"
    if target.suffix.lower() != ".zip":
        raise typer.BadParameter(f"{target} is neither a folder nor the name of a .zip file")
    typer.echo(f"Saved {_counted(back_up(default_home(), target, default_url()))} in {target}")


def restore(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="From `oracy backup`.")],
) -> None:
    """Bring back a backup. Stop the app first. The present data is moved aside, not deleted."""
    from storage.db import backup
    from storage.db.database import default_home, default_url
    from storage.db.postgres import URL_VARIABLE

    if default_url():
        raise InputError(
            "A backup is restored to SQLite. Run this with a new ORACY_HOME and no "
            f"{URL_VARIABLE}, and then `oracy move` with that of a new, empty database"
        )
    contents, aside = backup.restore(file, default_home())
    typer.echo(f"Restored {_counted(contents)} to {default_home()}")
    if aside:
        typer.echo(f"The data that was there is now in {aside}. Delete it once you are sure.")


def export(out: Annotated[Path, typer.Argument(help="A new folder.")]) -> None:
    """Write the marked attempts that were agreed to, without names, as a corpus to train on."""
    from engine.feedback.wording import counted
    from storage.db.database import Database
    from storage.reports.research import Research
    from ui.files import corpus_export

    done = corpus_export.export(Research(Database.default()), out)
    typer.echo(
        f"Wrote {counted(done.attempts, 'attempt')} by {counted(done.speakers, 'speaker')} to {out}"
    )


def reset_password(username: str) -> None:
    """Give an account a new password, and print it. The app may be running."""
    from storage.db.database import Database
    from storage.people.accounts import Accounts

    typer.echo(Accounts(Database.default()).reset_password(username))


def _counted(contents: "BackupContents") -> str:
    from engine.feedback.wording import counted

    missing = f" ({contents.missing} more had no file)" if contents.missing else ""
    attempts, recordings = (
        counted(contents.attempts, "attempt"),
        counted(contents.recordings, "recording"),
    )
    return f"{attempts} and {recordings}{missing}"
