"""Finds what would stop a study, before its first job."""

from catdif.errors import InputError
from catdif.io.pools import pool_of
from catdif.study.design import Study
from catdif.study.plan import example_settings
from catdif.study.simulating import Simulator


def check_conditions(study: Study) -> None:
    """Each pool must load, fit its blueprint and be able to fill the test."""
    runs = {f"condition {name}": settings for name, settings in study.conditions.items()}
    if "example" in study.config:
        runs["the example"] = example_settings(study)
    pools = {}
    faults: dict[str, str] = {}
    for name, settings in runs.items():
        key = settings["pool"], settings["scaling"], settings["copies"]
        try:
            if key not in pools:
                pools[key] = pool_of(settings)
            Simulator(settings, pools[key])
        except InputError as error:
            faults.setdefault(str(error), f"{study.source}, {name}: {error}")
    if faults:
        raise InputError("\n".join(faults.values()))
