"""Commands around the Snakemake workflow: study, config, conditions and extract."""

from pathlib import Path

import click

from catdif._runtime.sources import PIPELINE
from catdif.cli import options
from catdif.errors import InputError, as_config_key, spelling

_CONFIGS = {"paper": "config.yaml", "quick": "quick.yaml", "robustness": "robustness.yaml"}
_PACKAGED = {*(f"config/{name}" for name in _CONFIGS.values()), "workflow/profiles/slurm"}


def _found(argument: str) -> str:
    """A path that the docs give for a clone works elsewhere too, unless the user has their own."""
    return str(PIPELINE / argument) if argument in _PACKAGED and not Path(argument).exists() else argument


def _check_config_files(arguments: tuple[str, ...]) -> None:
    """Snakemake answers a missing one with a traceback."""
    names_files = False
    for argument in arguments:
        if argument.startswith("-"):
            names_files = argument in ("--configfile", "--configfiles")
        elif names_files and not Path(argument).is_file():
            raise InputError(f"{argument}: no such config file. If it is a target, put it before --configfile.")


@click.command(context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def study(arguments: tuple[str, ...]) -> None:
    """Run the workflow in the current folder. ARGUMENTS go to Snakemake, as in `catdif study fast`."""
    from snakemake.cli import main as snakemake

    arguments = tuple(map(_found, arguments))
    _check_config_files(arguments)
    # The profile is named, or Snakemake would take any folder called "default" here for it.
    ours = ["--snakefile", str(PIPELINE / "Snakefile"), "--workflow-profile", str(PIPELINE / "profiles" / "default")]
    snakemake([*ours, *arguments])


@click.command()
@click.argument("name", type=click.Choice(list(_CONFIGS)))
@click.argument("copy", type=click.Path(dir_okay=False, path_type=Path))
def config(name: str, copy: Path) -> None:
    """Copy a packaged config to the file COPY, for editing. The new study takes that file's name."""
    from catdif.io.atomic import write_text

    if copy.exists():
        raise InputError(f"{copy}: exists already.")
    lines = (PIPELINE / "config" / _CONFIGS[name]).read_text(encoding="utf-8").splitlines(keepends=True)
    write_text("".join(line for line in lines if not line.startswith("name:")), copy)
    click.echo(f"Wrote {copy}. Run it with: catdif study fast --configfile {copy}")


@click.command()
@click.argument("configfile", default="config/config.yaml")
def conditions(configfile: str) -> None:
    """Check a config and list the names of its conditions."""
    from catdif.montecarlo.config import expand
    from catdif.papers.settings import SECTIONS
    from catdif.settings.yaml_file import read_yaml

    with spelling(as_config_key):
        study = expand(read_yaml(Path(_found(configfile))), configfile, SECTIONS)

        # These load the numerical libraries, which a faulty config need not wait for.
        from catdif.montecarlo.workflow.plan import Plan
        from catdif.montecarlo.workflow.preflight import check_study
        from catdif.papers.planning import check_example, posthoc_params

        plan = Plan(study)
        check_study(plan)
        posthoc_params(plan)
        if "example" in study.config:
            check_example(plan)
    click.echo("\n".join(study.conditions))


@click.command()
@click.argument("results", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("condition")
@click.argument("replication", type=click.IntRange(1))
@options.out_folder
@options.overwrite
def extract(results: Path, condition: str, replication: int, out: Path, overwrite: bool) -> None:
    """Write one replication's log, items and fits as CSV. RESULTS is a study's folder, such as results/paper."""
    from catdif.dif.settings import ENGINES
    from catdif.io.output import write_csv
    from catdif.io.ownership import is_ours, writing
    from catdif.montecarlo.stored import StudyFolder

    found = StudyFolder(results).replication_tables(condition, replication)
    tables = {out / f"{name}.csv": table for name, table in found.items()}
    with writing(tables, overwrite=overwrite):
        for path, table in tables.items():
            write_csv(table, path)
            click.echo(f"Wrote {path}")
    for path in {out / f"fits-{engine}.csv" for engine in ENGINES} - tables.keys():
        if path.is_file() and is_ours(path):  # the fits of a log that was extracted here before
            path.unlink()


COMMANDS = [study, config, conditions, extract]
