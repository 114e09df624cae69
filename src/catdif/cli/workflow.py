"""Commands around the Snakemake workflow: study, config, conditions, extract and compile."""

import os
import sys
from pathlib import Path

import click

from catdif._runtime.sources import PIPELINE
from catdif.cli import options
from catdif.errors import InputError

_CONFIGS = {"paper": "config.yaml", "quick": "quick.yaml", "robustness": "robustness.yaml"}
_PACKAGED = {*(f"config/{name}" for name in _CONFIGS.values()), "workflow/profiles/slurm"}


def _found(argument: str) -> str:
    """A path that the docs give for a clone works elsewhere too, unless the user has their own."""
    return str(PIPELINE / argument) if argument in _PACKAGED and not Path(argument).exists() else argument


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def study(arguments: tuple[str, ...]) -> None:
    """Run the workflow in the current folder. ARGUMENTS go to Snakemake, as in `catdif study fast`."""
    command = [sys.executable, "-m", "snakemake", *map(_found, arguments), "--snakefile", str(PIPELINE / "Snakefile")]
    os.execv(sys.executable, command)


@click.command()
@click.argument("name", type=click.Choice(list(_CONFIGS)))
@click.argument("copy", type=click.Path(dir_okay=False, path_type=Path))
def config(name: str, copy: Path) -> None:
    """Copy a packaged config to the file COPY, for editing. The new study takes that file's name."""
    from catdif.io.output import write_text

    if copy.exists():
        raise InputError(f"{copy}: exists already.")
    lines = (PIPELINE / "config" / _CONFIGS[name]).read_text(encoding="utf-8").splitlines(keepends=True)
    write_text("".join(line for line in lines if not line.startswith("name:")), copy)
    click.echo(f"Wrote {copy}. Run it with: catdif study fast --configfile {copy}")


@click.command()
@click.argument("configfile", default="config/config.yaml")
def conditions(configfile: str) -> None:
    """Check a config and list the names of its conditions."""
    from catdif.montecarlo.config import read_yaml
    from catdif.montecarlo.design import expand
    from catdif.montecarlo.workflow.preflight import check_conditions

    design = expand(read_yaml(Path(_found(configfile))), configfile)
    check_conditions(design)
    click.echo("\n".join(design.conditions))


@click.command()
@click.argument("results", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("condition")
@click.argument("replication", type=click.IntRange(1))
@options.out_folder
def extract(results: Path, condition: str, replication: int, out: Path) -> None:
    """Write one replication's log, items and fits as CSV. RESULTS is a study's folder, such as results/paper."""
    from catdif.io.output import write_csv
    from catdif.montecarlo.stored import replication_tables

    for name, table in replication_tables(results, condition, replication).items():
        write_csv(table, out / f"{name}.csv")
        click.echo(f"Wrote {out / name}.csv")


@click.command("compile")
def compile_kernels() -> None:
    """Compile the numerical code now, so that the first analysis does not have to."""
    from catdif.cli.warm_up import warm_up

    warm_up()
    click.echo("Compiled.")


COMMANDS = [study, config, conditions, extract, compile_kernels]
