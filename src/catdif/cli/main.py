"""The `catdif` command."""

import os
from typing import Any

import click

from catdif._runtime.collector import collect_seldom
from catdif.cli import calibration, commands, power, preparing, workflow
from catdif.errors import InputError, as_flag, spelling


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            with spelling(as_flag):
                return super().invoke(ctx)
        except InputError as error:
            raise click.ClickException(str(error)) from None
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(f"{error.filename}: {error.strerror}.") from None
        except MemoryError:
            raise click.ClickException(
                "There is not enough memory for this. Use fewer examinees or a shorter test."
            ) from None


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True, "max_content_width": 100},
)
@click.version_option(package_name="catdif")
def main() -> None:
    """Differential item functioning in computerized adaptive tests."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small, and more threads only spin
    collect_seldom()


for command in [*commands.COMMANDS, *calibration.COMMANDS, *power.COMMANDS, *preparing.COMMANDS, *workflow.COMMANDS]:
    main.add_command(command)
