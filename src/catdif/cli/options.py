"""Makes the command's options from the declared settings."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from catdif.errors import as_flag, spelling
from catdif.io.settings import RESPONSE_COLUMNS
from catdif.settings.declaring import Declared, Setting, with_options
from catdif.settings.kinds import Choice, File, Number, Pairs, Several, Switch, UnfitError, Whole

Command = Callable[..., Any]
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
_METAVARS = {Whole: "INTEGER", Number: "NUMBER", File: "FILE", Several: "A,B", Pairs: "NAME=TEXT,..."}


class TableFile(click.Path):
    """The path of an output table."""

    def __init__(self) -> None:
        super().__init__(dir_okay=False, path_type=Path)

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if Path(value).suffix.lower() not in (".csv", ".parquet"):
            self.fail(f"{value} must end in .csv or .parquet.", param, ctx)
        return super().convert(value, param, ctx)


overwrite = click.option(
    "--overwrite", is_flag=True, help="Replace outputs that catdif did not write, or that were edited."
)
out_table = click.option("--out", type=TableFile(), required=True, help="A .csv or .parquet file.")
out_folder = click.option("--out", type=FOLDER, required=True, help="The folder for the results.")


def _parsed(setting: Setting, text: Any) -> Any:
    """An option's text as the value that a Python caller would give."""
    kind = setting.kind
    if isinstance(kind, Pairs) or (isinstance(kind, Several) and kind.commas_separate):
        text = [part.strip() for one in text for part in one.split(",") if part.strip()]
    if isinstance(kind, Pairs):
        if not all("=" in part for part in text):
            raise UnfitError(f"{','.join(text)} is not of the form NAME=TEXT.")
        text = {name.strip(): entry.strip() for name, _, entry in (part.partition("=") for part in text)}
    return setting.convert(text)


def _help(setting: Setting) -> str:
    kind, default = setting.kind, setting.default
    with spelling(as_flag):
        sentences = [with_options(setting.help)]
    if not isinstance(kind, Choice | Switch) and kind.says_more:
        sentences.append(f"Takes {kind.words}.")
    if not setting.is_empty_by_default and not isinstance(kind, Switch):
        sentences.append(f"[default: {default:g}]" if isinstance(default, float) else f"[default: {default}]")
    return " ".join(sentences)


def _option(name: str, setting: Setting) -> Callable[[Command], Command]:
    kind = setting.kind
    if isinstance(kind, Switch):
        flag = as_flag(name, not setting.default)
        return click.option(
            flag, name, flag_value=not setting.default, default=setting.default, show_default=False, help=_help(setting)
        )

    def convert(ctx: click.Context, param: click.Parameter, text: Any) -> Any:
        try:
            return None if text in (None, ()) else _parsed(setting, text)
        except UnfitError as error:
            raise click.BadParameter(str(error)) from None

    metavar = next((word for one, word in _METAVARS.items() if isinstance(kind, one)), "VALUE")
    if isinstance(kind, Choice):
        metavar = f"[{'|'.join(kind.names)}]"
    elif isinstance(kind, Several) and not kind.commas_separate:
        metavar = "VALUE"
    flags = [as_flag(name, None), *setting.flags]
    return click.option(
        *flags, name, multiple=isinstance(kind, Several | Pairs), metavar=metavar, callback=convert, help=_help(setting)
    )


def for_settings(declared: Declared) -> Callable[[Command], Command]:
    """An option for each setting. `columns` becomes an option for each column, such as --group-column."""
    options = []
    for name, setting in declared.items():
        if name != "columns":
            options.append(_option(name, setting))
            continue
        for column in RESPONSE_COLUMNS:
            flag = as_flag(f"{column}_column", None)
            if not any(flag in one.flags for one in declared.values()):
                options.append(click.option(flag, metavar="NAME", help=f"Your name for {column}."))

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def given(options: dict[str, Any]) -> dict[str, Any]:
    """Those of the options from `for_settings` that the user gave, as a function's settings."""
    source_of = click.get_current_context().get_parameter_source
    settings = {name: value for name, value in options.items() if source_of(name) != ParameterSource.DEFAULT}
    columns = {
        column: settings.pop(f"{column}_column") for column in RESPONSE_COLUMNS if f"{column}_column" in settings
    }
    return settings | ({"columns": columns} if columns else {})
