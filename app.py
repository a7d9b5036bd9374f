"""The `oracy` command."""

from functools import cache

from train import commands as training
from train import corpora
from ui import tasks
from ui.cli import school_commands as school
from ui.cli.commands import cli, main
from ui.cli.roster_command import roster

COMMANDS = (
    *(school.serve, school.worker, school.move, school.backup, school.restore),
    *(school.export, school.reset_password, roster),
    *(training.train, training.ablate, training.compare, training.evaluate),
)
for command in COMMANDS:
    cli.command()(command)
# Without their phrases, which the cache of training's transcripts knows nothing of.
corpora.library = cache(lambda: {name: one.task for name, one in tasks.library().items()})

if __name__ == "__main__":
    main()
