"""What the two papers' jobs depend on, and what would stop them."""

from typing import Any

from catdif._runtime.sources import digest
from catdif.data.groups import choose_groups
from catdif.dif.registry import method_named
from catdif.errors import InputError
from catdif.montecarlo.inputs import content_digest, record_of
from catdif.montecarlo.workflow.plan import Plan, code_of, method_code
from catdif.montecarlo.workflow.preflight import check_runs
from catdif.papers.settings import example_settings, posthoc_settings


def check_example(plan: Plan) -> None:
    """Raise InputError if the numeric example cannot be run on the study's pool."""
    settings = example_settings(plan.study)
    check_runs(plan, {"the example": settings})
    for role, item in plan.study.config.get("example", {}).items():
        if item is not None and item not in plan.inputs(settings).pool.names:
            raise InputError(f"{plan.study.source}, example.{role}: {item} is not in the pool.")


def example_params(plan: Plan, has_r: bool) -> dict[str, Any]:
    """The params of the rule fit_example."""
    config, settings = plan.study.config, example_settings(plan.study)
    named = {role: item for role, item in config.get("example", {}).items() if item is not None}
    return {
        "settings": settings,
        "inputs": plan.input_digests(settings),
        "seed": config["seed"],
        "named": named,
        "has_r": has_r,
        "stamp": digest([plan.simulation(settings), named, has_r, "example" in config, code_of("fit_example")]),
    }


def posthoc_params(plan: Plan) -> dict[str, Any]:
    """The params of the rule replay_exam. Raises InputError if a real exam cannot be read, or lacks the groups."""
    try:
        settings = posthoc_settings(plan.study)
        record = record_of(settings, None)
        if record is not None:
            if settings["focal"] is None:
                raise InputError("responses needs focal, the label of the focal group.")
            choose_groups(record, [settings["focal"]], settings["reference"])
    except InputError as error:
        raise InputError(f"{plan.study.source}, posthoc: {error}") from None
    config, method = plan.study.config, method_named(settings["method"])
    params = {
        "settings": settings,
        "exam": content_digest(record),
        "sources": {method.name: digest(method.source)},
        "fit_timeout": config["fit_timeout"],
    }
    return params | {"stamp": digest([params, "posthoc" in config, method_code(method), code_of("replay_exam")])}
