"""The command that wraps `catdif.calibrate`."""

from pathlib import Path
from typing import Any

import click

import catdif
from catdif.api.settings import CALIBRATE
from catdif.cli import options
from catdif.cli.commands import check_outputs
from catdif.cli.options import FILE, for_settings, given


@click.command()
@click.argument("responses", type=FILE)
@click.option("--pool", metavar="FILE", help="Its items with parameters are held fixed, and set the scale.")
@options.out_table
@click.option("--report", type=click.Path(dir_okay=False, path_type=Path), help="Also write a report, as HTML.")
@options.overwrite
@for_settings(CALIBRATE)
def calibrate(
    responses: Path, pool: str | None, out: Path, report: Path | None, overwrite: bool, **settings: Any
) -> None:
    """Estimate items' parameters, and write them as a pool with standard errors and item fit."""
    check_outputs([out, report], overwrite, responses, pool, settings["groups"])
    result = catdif.calibrate(responses, pool, **given(settings))
    result.write(out, overwrite)
    if report is not None:
        result.write_report(report, overwrite)
    click.echo(f"{result}\nWrote {out}." + ("" if report is None else f" Report: {report}"))


COMMANDS = [calibrate]
