"""What every workflow script starts with."""

import json
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from traceback import print_exc
from typing import Any, NamedTuple

from catdif._runtime.collector import collect_seldom
from catdif.errors import InputError, as_config_key, spelling
from catdif.io.atomic import write_text


class Job(NamedTuple):
    """A rule's inputs, outputs, params and wildcards."""

    input: dict[str, Any]  # a Path, or a list of them
    output: dict[str, Any]
    params: Any
    wildcards: Any


def _paths(files: Any) -> dict[str, Any]:
    return {name: Path(value) if isinstance(value, str) else list(map(Path, value)) for name, value in files.items()}


def read_receipt(receipt: Path) -> tuple[str, list[str]]:
    """The stamp of a job that has ended well and the names of the files that it wrote, or else nothing."""
    try:
        stamp, files = json.loads(receipt.read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return "", []
    return stamp, files


@contextmanager
def running(script_globals: dict[str, Any]) -> Iterator[Job]:
    """Takes the object that Snakemake puts among a script's globals, and sends all output to the rule's log.

    A rule with the output `receipt` gets its param `stamp` written there, with the names of its other outputs.
    """
    collect_seldom()
    snakemake, start = script_globals["snakemake"], time.perf_counter()
    with Path(snakemake.log[0]).open("w", encoding="utf-8") as log, redirect_stdout(log), redirect_stderr(log):
        try:
            outputs = _paths(snakemake.output)
            receipt = outputs.pop("receipt", None)
            with spelling(as_config_key):
                yield Job(_paths(snakemake.input), outputs, snakemake.params, snakemake.wildcards)
            if receipt:
                write_text(
                    json.dumps([snakemake.params.stamp, [Path(file).name for file in snakemake.output]]), receipt
                )
        except InputError as error:
            print(f"Error: {error}", file=sys.__stderr__)  # first, since a full disk takes the log with it
            print(f"Error: {error}")
            sys.exit(1)
        except KeyboardInterrupt:
            print("Interrupted.")
            sys.exit(1)
        except Exception:
            print_exc()
            sys.exit(1)
        print(f"Done in {time.perf_counter() - start:.1f} s.")
