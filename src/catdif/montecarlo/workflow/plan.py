"""What each stage of the workflow depends on. A stage reruns when its fingerprint changes, and only then."""

from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

from catdif._runtime.sources import PACKAGE, PIPELINE, file_digest, source_digest
from catdif.dif.settings import Cleaning
from catdif.errors import InputError
from catdif.io.pool_source import pool_files
from catdif.montecarlo.config import SETTING_DEFAULTS
from catdif.montecarlo.design import Study
from catdif.montecarlo.settings import SIMULATION_DEFAULTS, Settings, digest

_EXAMPLE = {"length": 25, "max_exposure": 0.33, "estimator": "mle"}


def code_of(script: str) -> str:
    return source_digest(PIPELINE / "scripts" / f"{script}.py")


def report_code(script: str) -> str:
    """A reporting script's source, with the captions, templates and published numbers that it may read."""
    data = [*PIPELINE.glob("workflow/report/*.rst"), *PACKAGE.glob("report/*/*.html"), *PACKAGE.glob("p*/**/*.csv")]
    return digest([code_of(script), file_digest(*data)])


@cache
def contents_of(*files: str | Path | None) -> str:
    """Of users' files, so that an edit counts and a new date does not."""
    paths = [Path(file).expanduser() for file in files if file]
    for path in paths:
        if not path.is_file():
            raise InputError(f"{path}: no such file.")
    return file_digest(*paths)


def simulation_settings(settings: Settings) -> dict[str, Any]:
    return {name: settings[name] for name in SIMULATION_DEFAULTS}


def cleaning_settings(settings: Settings) -> dict[str, Any]:
    return {name: settings[name] for name in asdict(Cleaning())}


def example_settings(study: Study) -> dict[str, Any]:
    """The paper's section 4, on the study's pool without copies."""
    first = next(iter(study.conditions.values()))
    return SETTING_DEFAULTS | {name: first[name] for name in ("pool", "scaling", "blueprint")} | _EXAMPLE


def inputs_of(settings: Settings) -> str:
    return contents_of(*pool_files(settings["pool"]), settings["responses"])


def fingerprints(study: Study, condition: str) -> dict[str, str]:
    """For each stage, a digest of its settings and source and of those of all stages before it."""
    settings, config = study.conditions[condition], study.config
    stages = {
        "simulate": [simulation_settings(settings), config["seed"], inputs_of(settings)],
        "clean": cleaning_settings(settings),
        "fit": [config["methods"], config["purification_alpha"], config["fit_timeout"]],
        "summarize": [config["alpha"], config["min_usable_share"], config["replications"]],
    }
    found, earlier = {}, ""
    for stage, values in stages.items():
        found[stage] = earlier = digest([earlier, code_of(stage), values])
    return found
