"""The commands that wrap the Python functions: simulate, replay, score, screen, drift and posthoc."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

import catdif
from catdif.api.settings import DRIFT, POSTHOC, REPLAY, SCORE, SCREEN, SIMULATE
from catdif.cli import options
from catdif.cli.options import FILE, Command, for_settings, given
from catdif.screening.settings import DRIFT_FILES, EXAMINEES_FILE, FILES


def _pool(help: str, required: bool = False) -> Callable[[Command], Command]:
    return click.option("--pool", metavar="FILE", required=required, help=help)


def check_outputs(outputs: Iterable[Path | None], overwrite: bool, responses: Any, pool: Any, groups: Any) -> None:
    """Check before the work, so that nobody waits for a result that cannot be written."""
    from catdif.api.result import input_files
    from catdif.io.ownership import check_replaceable

    check_replaceable(filter(None, outputs), input_files(responses, pool, groups), overwrite)


@click.command()
@options.out_table
@click.option("--pool-out", type=options.TableFile(), help="Also write the pool as used, with a column `biased`.")
@options.overwrite
@for_settings(SIMULATE)
def simulate(out: Path, pool_out: Path | None, overwrite: bool, **settings: Any) -> None:
    """Simulate one administration of an adaptive test, by default under the first paper's rules."""
    check_outputs([out, pool_out], overwrite, settings["responses"], settings["pool"], settings["groups"])
    result = catdif.simulate(**given(settings))
    result.write(out, pool_out, overwrite)
    click.echo(f"{result}\nWrote {out}.")


@click.command()
@click.argument("responses", type=FILE)
@_pool("The items' parameters.", required=True)
@options.out_table
@options.overwrite
@for_settings(REPLAY)
def replay(responses: Path, pool: str, out: Path, overwrite: bool, **settings: Any) -> None:
    """Give an adaptive test to recorded examinees. Items that one never answered are not given to them."""
    check_outputs([out], overwrite, responses, pool, settings["groups"])
    result = catdif.replay(responses, pool, **given(settings))
    result.write(out, overwrite=overwrite)
    click.echo(f"{result}\nWrote {out}.")


@click.command()
@click.argument("responses", type=FILE)
@_pool("The items' parameters.", required=True)
@options.out_table
@options.overwrite
@for_settings(SCORE)
def score(responses: Path, pool: str, out: Path, overwrite: bool, **settings: Any) -> None:
    """Estimate each examinee's ability and its standard error."""
    check_outputs([out], overwrite, responses, pool, settings["groups"])
    result = catdif.score(responses, pool, **given(settings))
    result.write(out, overwrite)
    click.echo(f"{result}\nWrote {out}.")


@click.command()
@click.argument("responses", type=FILE)
@_pool("The items' parameters. Without it they are calibrated from the responses.")
@options.out_folder
@options.overwrite
@for_settings(SCREEN)
def screen(responses: Path, pool: str | None, out: Path, overwrite: bool, **settings: Any) -> None:
    """Find the items that function differently for a group.

    RESPONSES is a log (examinee, item, response, group) or a matrix (examinee, group, a column an item).
    """
    from tqdm import tqdm

    names = [*FILES, EXAMINEES_FILE] if settings["cut"] else FILES
    check_outputs([out / name for name in names], overwrite, responses, pool, settings["groups"])
    with tqdm(desc="Reading", disable=None, leave=False, bar_format="{desc} [{elapsed}]") as status:
        result = catdif.review(responses, pool, progress=status.set_description_str, **given(settings))
        status.set_description_str("Writing the report")
        result.write(out, overwrite)
    click.echo(f"{result}\nReport: {out / 'report.html'}")


@click.command()
@click.argument("responses", type=FILE)
@_pool("The items' parameters.", required=True)
@options.out_folder
@options.overwrite
@for_settings(DRIFT)
def drift(responses: Path, pool: str, out: Path, overwrite: bool, **settings: Any) -> None:
    """Find the items that no longer behave as the pool says, such as leaked or outdated ones."""
    check_outputs([out / name for name in DRIFT_FILES], overwrite, responses, pool, settings["groups"])
    result = catdif.drift(responses, pool, **given(settings))
    result.write(out, overwrite)
    click.echo(f"{result}\nReport: {out / 'report.html'}")


@click.command()
@click.argument("responses", type=FILE)
@_pool("The items' parameters. Without it they are calibrated as Rasch items.")
@options.out_folder
@options.overwrite
@for_settings(POSTHOC)
def posthoc(responses: Path, pool: str | None, out: Path, overwrite: bool, **settings: Any) -> None:
    """Measure what biased items do to the scores of an adaptive test replayed on RESPONSES."""
    from catdif.posthoc.report import posthoc_files

    check_outputs(posthoc_files(out), overwrite, responses, pool, settings["groups"])
    result = catdif.posthoc_analysis(responses, pool, **given(settings))
    result.write(out, overwrite)
    click.echo(f"{result}\nReport: {out / 'report.html'}")


COMMANDS = [simulate, replay, score, screen, drift, posthoc]
