"""What each stage of the workflow depends on. A stage reruns when its fingerprint changes, and only then."""

from functools import cached_property
from typing import Any

from catdif._runtime.sources import PACKAGE, PIPELINE, digest, file_digest, module_file, source_digest
from catdif.dif.method import Method
from catdif.dif.registry import methods_named
from catdif.dif.settings import Cleaning
from catdif.errors import InputError
from catdif.io.settings import PoolFormat, ResponseFormat
from catdif.montecarlo import inputs
from catdif.montecarlo.config import Study
from catdif.montecarlo.inputs import Inputs, content_digest, inputs_of
from catdif.montecarlo.settings import Analysis, PoolChoice, stream_settings
from catdif.settings.declaring import Values, declared_by

_READING = ["responses", *declared_by(PoolChoice, PoolFormat, ResponseFormat)]


def code_of(script: str) -> str:
    """A hash of a rule's script and all the code that it uses, other than to read users' files."""
    return source_digest(PIPELINE / "scripts" / f"{script}.py", leaving_out=(inputs.__name__,))


def report_code(script: str) -> str:
    """The same for a reporting script, with the captions, templates and published numbers that it may read."""
    data = [*PIPELINE.glob("workflow/report/*.rst"), *PACKAGE.glob("report/*/*.html"), *PACKAGE.glob("p*/**/*.csv")]
    return digest([code_of(script), file_digest(*data)])


def method_code(method: Method) -> str:
    """A hash of one method's code: its module's, and a user's file."""
    return digest([source_digest(module_file(method.module)), method.source])


class Plan:
    """A study with its inputs read and its stages' fingerprints. Raises InputError if an input cannot be read."""

    def __init__(self, study: Study) -> None:
        self.study, self.methods = study, methods_named(study.config["methods"])
        self._read: dict[str, tuple[Inputs, tuple[str, str]]] = {}

    def _reading(self, settings: Values) -> tuple[Inputs, tuple[str, str]]:
        key = digest([settings[name] for name in _READING])
        if key not in self._read:
            try:
                read = inputs_of(settings)
            except InputError as error:
                raise InputError(f"{self.study.source}: {error}") from None
            self._read[key] = read, (content_digest(read.pool), content_digest(read.record))
        return self._read[key]

    def inputs(self, settings: Values) -> Inputs:
        """The pool and responses of these settings, read once for all conditions that share them."""
        return self._reading(settings)[0]

    def input_digests(self, settings: Values) -> tuple[str, str]:
        """What a job must find when it reads the pool and the responses."""
        return self._reading(settings)[1]

    def simulation(self, settings: Values) -> list[Any]:
        """All that decides a log, but for the code."""
        return [stream_settings(settings), settings["focal"], self.study.config["seed"], self.input_digests(settings)]

    def method_stamps(self, cleaned: str) -> dict[str, str]:
        """Each method's own fingerprint, so that a change to one leaves the others' fits standing."""
        config = self.study.config
        return {
            method.name: digest(
                [
                    [cleaned, code_of("fit"), method_code(method), config["fit_timeout"]],
                    config["purification_alpha"] if method.is_purified else None,
                ]
            )
            for method in self.methods
        }

    def _stages(self, condition: str) -> dict[str, str]:
        config, settings = self.study.config, self.study.conditions[condition]
        simulated = digest([code_of("simulate"), self.simulation(settings)])
        cleaned = digest([simulated, code_of("clean"), [settings[name] for name in declared_by(Cleaning, Analysis)]])
        fitted = digest(list(self.method_stamps(cleaned).items()))
        criteria = [config["alpha"], config["min_usable_share"], self.study.replications[condition]]
        summarized = digest([fitted, code_of("summarize"), criteria])
        return {"simulate": simulated, "clean": cleaned, "fit": fitted, "summarize": summarized}

    @cached_property
    def stages(self) -> dict[str, dict[str, str]]:
        """By condition and stage, a hash of its settings and code and of those of all stages before it."""
        return {name: self._stages(name) for name in self.study.conditions}

    def design(self) -> dict[str, Any]:
        """The fields of `report.results.Design`, as plain values."""
        return {
            "conditions": self.study.conditions,
            "factors": self.study.factors,
            "methods": [method.name for method in self.methods],
            "alpha": self.study.config["alpha"],
            "fingerprints": [stages["summarize"] for stages in self.stages.values()],
            "bundled": self.study.bundled,
        }
