"""The `oracy` command."""

from train import commands as training
from ui import school_commands as school
from ui.commands import cli, main

for command in (school.serve, school.backup, school.restore, school.reset_password):
    cli.command()(command)
cli.command()(training.train)
cli.command()(training.evaluate)

if __name__ == "__main__":
    main()
