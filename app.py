"""The `oracy` command."""

from train import commands as training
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

if __name__ == "__main__":
    main()
