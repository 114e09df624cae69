"""Finds what would stop a study, before its first job."""

from catdif.errors import InputError
from catdif.io.pools import pool_of
from catdif.montecarlo.design import Study
from catdif.montecarlo.settings import Materials, pick
from catdif.montecarlo.simulator import Simulator, record_of
from catdif.montecarlo.workflow.plan import example_settings


def check_conditions(study: Study) -> None:
    """Each pool must load, fit its blueprint and be able to fill the test."""
    runs = {f"condition {name}": settings for name, settings in study.conditions.items()}
    if "example" in study.config:
        runs["the example"] = example_settings(study)
    loaded = {}
    faults: dict[str, str] = {}
    for name, settings in runs.items():
        materials = pick(Materials, settings)
        try:
            if materials not in loaded:
                pool = pool_of(settings)
                loaded[materials] = pool, record_of(settings, pool)
            Simulator(settings, *loaded[materials])
        except InputError as error:
            faults.setdefault(str(error), f"{study.source}, {name}: {error}")
    if faults:
        raise InputError("\n".join(faults.values()))
