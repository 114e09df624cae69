"""Commands that prepare for an analysis: demo, import-timss and compile."""

from pathlib import Path

import click

import catdif
from catdif.cat.selection import RULES
from catdif.cli import options
from catdif.dif.registry import METHODS


@click.command()
@click.argument("folder", type=options.FOLDER, default=".")
def demo(folder: Path) -> None:
    """Write a small generated log, its pool and a review's settings, to try `screen` on."""
    from catdif.api.demo import write_demo

    click.echo("\n".join(write_demo(folder)))


@click.command("import-timss")
@click.argument("parameters", type=options.FILE)
@click.argument("information", type=options.FILE)
@options.out_table
@options.overwrite
def import_timss(parameters: Path, information: Path, out: Path, overwrite: bool) -> None:
    """Turn the TIMSS 2019 item parameter and item information workbooks into a pool file."""
    from catdif.io.output import write_table
    from catdif.io.ownership import writing
    from catdif.io.pools.timss import read_timss

    pool = read_timss(parameters, information)
    with writing([out], [parameters, information], overwrite):
        write_table(pool.table, out)
    click.echo(f"{pool.description()}\nWrote {out}. TIMSS's own scale is --scaling 1.7; the first paper's is 1.")


@click.command("compile")
def compile_kernels() -> None:
    """Compile the numerical code now, so that the first analysis does not have to."""
    # Running every kernel once on a tiny log leaves it compiled in the cache.
    for selection in RULES:
        test = catdif.simulate(examinees=200, selection=selection, final_estimator="eap")
    catdif.review(test.log.drop(columns="theta_before"), test.pool, focal="F", methods=list(METHODS))
    catdif.calibrate(test.log, test.pool)
    catdif.calibrate(test.log)
    form = catdif.simulate("generated-grm-6", selection="fixed-form", length=6, examinees=1000)
    catdif.review(form.log, focal="F", methods=["lr", "mh"])
    catdif.score(test.log, test.pool, estimator="wle")
    click.echo("Compiled.")


COMMANDS = [demo, import_timss, compile_kernels]
