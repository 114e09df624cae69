"""All that catdif uses of Snakemake's undocumented parts. pyproject.toml bounds its version for their sake."""

import os
import shlex
import sys
from pathlib import Path
from typing import Any, NoReturn

from snakemake.io import IOFile


class SnakemakeRun:
    """Questions about the present run. `workflow` is the object of that name in a Snakefile."""

    def __init__(self, workflow: Any) -> None:
        self._workflow = workflow

    @property
    def has_own_config(self) -> bool:
        """Whether the user gave --configfile."""
        return bool(self._workflow.overwrite_configfiles)

    @property
    def config_files(self) -> list[Path]:
        return [Path(os.path.relpath(file)) for file in self._workflow.configfiles]

    @property
    def is_main(self) -> bool:
        """False in a cluster's job, which reads the Snakefile again."""
        return self._workflow.is_main_process

    @property
    def uses_conda(self) -> bool:
        return any(method.name == "CONDA" for method in self._workflow.deployment_settings.deployment_method)

    @property
    def is_forced(self) -> bool:
        return bool(self._workflow.dag_settings.forceall or self._workflow.dag_settings.forcerun)

    def has_record_of(self, path: str, rule: Any) -> bool:
        """Whether Snakemake remembers with which params `rule` made the file."""
        return bool(self._workflow.persistence.metadata(IOFile(path, rule.rule)))

    def target_files(self) -> list[str]:
        """The files that the user asked for."""
        return [path for job in self._workflow.dag.targetjobs for path in [*job.input, *job.output]]


def allow_spaces_in_python_path() -> None:
    """Snakemake starts scripts with this path unquoted."""
    if Path(sys.executable).exists():
        sys.executable = shlex.quote(sys.executable)


def stop(message: object) -> NoReturn:
    """End the run from an input function, where an exception would get a traceback. No lock is held yet."""
    print(f"Error: {message}", file=sys.stderr, flush=True)
    os._exit(1)
