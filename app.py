"""The `oracy` command."""

from train import commands as training
from ui.commands import cli, main

cli.command()(training.train)
cli.command()(training.evaluate)

if __name__ == "__main__":
    main()
