"""Options that several commands share, and reading the files that they name."""

import codecs
import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from catdif.errors import InputError

if TYPE_CHECKING:
    from catdif.data.pool import Pool
    from catdif.io.response_file import ResponseData

Command = Callable[..., Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
ESTIMATOR = click.Choice(["mle", "eap"], case_sensitive=False)
SE_KIND = click.Choice(["posterior", "information"])
NODES = click.IntRange(9, 1001)
_COLUMNS = ("examinee", "item", "response", "group", "position", "theta_before", "theta_final", "se_final")


class Number(click.FloatRange):
    """click's own range lets NaN through."""

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        number = super().convert(value, param, ctx)
        return number if math.isfinite(number) else self.fail(f"{value} is not a finite number.", param, ctx)


POSITIVE, RATE = Number(0, min_open=True), Number(0, 1, min_open=True, max_open=True)


class TableFile(click.Path):
    def __init__(self) -> None:
        super().__init__(dir_okay=False, path_type=Path)

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if Path(value).suffix.lower() not in (".csv", ".parquet"):
            self.fail(f"{value} must end in .csv or .parquet.", param, ctx)
        return super().convert(value, param, ctx)


def comma_list(ctx: click.Context, param: click.Parameter, values: Iterable[str]) -> tuple[str, ...]:
    return tuple(part.strip() for value in values for part in value.split(",") if part.strip())


def _known_encoding(ctx: click.Context, param: click.Parameter, name: str) -> str:
    try:
        return codecs.lookup(name).name
    except LookupError:
        raise click.BadParameter(f"there is no encoding '{name}'.") from None


def together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


out_table = click.option("--out", type=TableFile(), required=True, help="A .csv or .parquet file.")
out_folder = click.option("--out", type=FOLDER, required=True, help="The folder for the results.")
seed = click.option("--seed", type=click.IntRange(0), default=1, help="Seed of all random draws.")


def pool_options(help: str, required: bool = False) -> Callable[[Command], Command]:
    return together(
        click.option("--pool", metavar="FILE", required=required, help=help),
        click.option(
            "--scaling",
            type=Number(0, 10, min_open=True),
            default=1.0,
            help="D in the pool's response functions, such as 1.7.",
        ),
    )


file_options = together(
    click.option(
        "--groups", type=FILE, help="Groups in a second file: examinee and group, or one column in row order."
    ),
    click.option(
        "--missing",
        multiple=True,
        callback=comma_list,
        metavar="CODES",
        help="Responses that mean not answered, such as 8,9.",
    ),
    click.option(
        "--ignore",
        multiple=True,
        callback=comma_list,
        metavar="COLUMNS",
        help="Columns of a matrix that are not items.",
    ),
    click.option("--no-header", is_flag=True, help="A matrix with no header row. Its columns are called 1, 2, ..."),
    click.option("--encoding", default="utf-8", callback=_known_encoding, help="Of text files."),
    *(
        click.option(f"--{name.replace('_', '-')}-column", metavar="NAME", help=f"Your name for {name}.")
        for name in _COLUMNS
    ),
)


def keep_inputs(outputs: Iterable[Path | None], given: Iterable[Any]) -> None:
    """Refuse to write over a file that the command reads, or to write two results to one file."""
    inputs = [Path(value) for value in given if value and Path(value).is_file()]
    wanted = [output for output in outputs if output is not None]
    for output in wanted:
        if output.exists() and any(output.samefile(file) for file in inputs):
            raise InputError(f"{output}: is one of the inputs, and would be overwritten. Choose another --out.")
    if len({output.resolve() for output in wanted}) < len(wanted):
        raise InputError("Two outputs have the same path.")


def read_inputs(
    responses: Path, given: dict[str, Any], outputs: Iterable[Path | None]
) -> tuple["ResponseData", "Pool | None"]:
    """The responses and the pool, as `pool_options` and `file_options` describe them."""
    from catdif.io.pools import load_pool
    from catdif.io.response_file import read_responses
    from catdif.io.response_layout import ResponseOptions

    keep_inputs(outputs, [responses, given["pool"], given["groups"]])
    columns = {name: given[f"{name}_column"] for name in _COLUMNS if given[f"{name}_column"]}
    options = ResponseOptions(
        given["encoding"], not given["no_header"], columns, given["missing"], given["ignore"], given["groups"]
    )
    pool = load_pool(given["pool"], given["scaling"], options=options) if given["pool"] else None
    return read_responses(responses, pool, options), pool
