"""The command that wraps `catdif.power`."""

from pathlib import Path
from typing import Any

import click

import catdif
from catdif.api.power_settings import POWER
from catdif.cli import options
from catdif.cli.commands import check_outputs
from catdif.cli.options import for_settings, given
from catdif.montecarlo.power.settings import POWER_FILES


@click.command()
@options.out_folder
@options.overwrite
@for_settings(POWER)
@click.option("--focal-share", hidden=True)  # these two of simulate's are taken only to be refused with a reason
@click.option("--responses", hidden=True)
def power(out: Path, overwrite: bool, **settings: Any) -> None:
    """Find how many focal examinees `screen` needs, for your pool and test rules."""
    from tqdm import tqdm

    check_outputs([out / name for name in POWER_FILES], overwrite, None, settings["pool"], None)
    with tqdm(desc="Simulating and screening", unit=" logs", disable=None, leave=False) as bar:

        def show(done: int, total: int) -> None:
            if not done:
                bar.reset(total)
            bar.update(done - bar.n)

        result = catdif.power(progress=show, **given(settings))
        result.write(out, overwrite)
    click.echo(f"{result}\nReport: {out / 'report.html'}")


COMMANDS = [power]
