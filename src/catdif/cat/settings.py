"""What can be set about an adaptive test and the people who take it. The defaults are the first paper's."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from catdif.cat.selection import ASSEMBLED, BALANCES_CONTENT, RULES
from catdif.data.limits import MAX_EXAMINEES, MAX_ITEMS, MAX_LENGTH
from catdif.settings.declaring import Needs, Settings, needs_given, setting
from catdif.settings.kinds import POSITIVE, RATE, Choice, Kind, Number, Text, Whole

ESTIMATOR, SE_KIND = Choice("mle", "eap"), Choice("posterior", "information")
MAX_GROUPS = 20  # generated ones: more than any demographic variable has
NODES = Whole(9, 1001)  # the provisional MLE interpolates over five nodes, and more than 1,001 only cost time


class _GroupSizes(Kind):
    """One size, or a size for each band of ability."""

    _size = Whole(1, MAX_ITEMS)
    words = f"{_size.words}, or a list of them"

    @property
    def schema(self) -> dict[str, Any]:
        return {"anyOf": [self._size.schema, {"type": "array", "minItems": 1, "items": self._size.schema}]}

    def convert(self, value: Any) -> int | list[int]:
        sizes = value.split(",") if isinstance(value, str) and "," in value else value
        if isinstance(sizes, list | tuple) and sizes:
            return [self._size.convert(size) for size in sizes]
        return self._size.convert(value)


class _Blueprint(Kind):
    """Content shares, or a YAML file that holds them."""

    _share = Number(0, 1)
    words = "{attribute: {value: share}}, or a YAML file of that"

    @property
    def schema(self) -> dict[str, Any]:
        bounds = {"type": "array", "minItems": 2, "maxItems": 2, "items": self._share.schema}
        shares = {"type": "object", "additionalProperties": {"anyOf": [self._share.schema, bounds]}}
        return {"type": ["object", "string"], "additionalProperties": shares}

    def _target(self, target: Any) -> Any:
        if isinstance(target, list | tuple) and len(target) == 2:
            return [self._target(bound) for bound in target]
        share = self._share.convert(target)
        return target if type(target) is int else share  # 1 stays 1, since the random stream follows its spelling

    def convert(self, value: Any) -> dict[str, dict[Any, Any]]:
        if isinstance(value, str | os.PathLike):
            from catdif.settings.yaml_file import read_yaml  # here, so that --help need not import YAML

            value = read_yaml(Path(value).expanduser())
        if not isinstance(value, Mapping) or not all(isinstance(shares, Mapping) for shares in value.values()):
            raise self.unfit(value)
        return {
            str(attribute): {level: self._target(target) for level, target in shares.items()}
            for attribute, shares in value.items()
        }


class _Modules(Text):
    """The number of modules in each stage."""

    words = "each stage's number of modules, from 1 to 9, such as 1-3-3"

    def convert(self, value: Any) -> str:
        if not re.fullmatch(r"[1-9](-[1-9])+", str(value)):
            raise self.unfit(value)
        return str(value)


_ITEM_BY_ITEM = Needs(
    f"when `selection` is {' or '.join(ASSEMBLED)}", lambda values: values["selection"] not in ASSEMBLED
)
_MULTISTAGE = Needs("unless `selection` is multistage", lambda values: values["selection"] == "multistage")
_BALANCING = Needs(
    f"unless `selection` is {' or '.join(BALANCES_CONTENT)}", lambda values: values["selection"] in BALANCES_CONTENT
)
_SE_IS_USED = Needs(
    "without `stop_se` or a `final_estimator` of eap",
    lambda values: values["stop_se"] or (values["final_estimator"] == "eap"),
)


@dataclass(frozen=True)
class Rules(Settings):
    """How the test selects, estimates and stops."""

    length: int = setting(
        25,
        Whole(2, MAX_LENGTH),
        "Items in a test. With `stop_se` it is the most, which outside a study is by default the whole pool.",
        flags=("--max-length",),
    )
    estimator: str = setting("mle", ESTIMATOR, "For provisional abilities.")
    final_estimator: str | None = setting(
        None, ESTIMATOR, "By default mle for a simulated test of fixed length, and otherwise `estimator`."
    )
    selection: str = setting("weighted-penalty", Choice(*RULES), "The rule that chooses items.", flags=("--select",))
    modules: str = setting("1-3-3", _Modules(), "A multistage test's design. Stages are equally long.", _MULTISTAGE)
    max_exposure: float = setting(1.0, Number(above=0, most=1), "The largest share of examinees that may see an item.")
    randomesque: int | list[int] = setting(
        5,
        _GroupSizes(),
        "Draw among this many best items. A list gives a size for each of equal bands of [-4, 4].",
        _ITEM_BY_ITEM,
    )
    blueprint: dict[str, dict[str, Any]] | None = setting(
        None,
        _Blueprint(),
        "Content shares. A share means share ± .05, and [lower, upper] gives other bounds. By default TIMSS's, if "
        "the pool has its domains.",
        _BALANCING,
    )
    content_weight: float = setting(1.0, Number(least=0), "The weight of the content penalty.", _BALANCING)
    information_weight: float = setting(1.0, POSITIVE, "The weight of the information penalty.", _BALANCING)
    stop_se: float | None = setting(None, POSITIVE, "Stop once the SE is at most this.")
    se_kind: str | None = setting(
        None, SE_KIND, "The posterior SD, or 1 / sqrt(information). By default the estimator's own.", _SE_IS_USED
    )
    min_length: int = setting(
        1, Whole(1, MAX_LENGTH), "The fewest items before `stop_se` applies.", needs_given("stop_se")
    )
    nodes: int = setting(81, NODES, "Grid points on [-4, 4] for the running estimate.")

    @property
    def is_assembled(self) -> bool:
        """Whether the test is a fixed form or a multistage test."""
        return self.selection in ASSEMBLED

    @property
    def modules_per_stage(self) -> list[int]:
        """Of an assembled test. A fixed form is one module."""
        return [int(count) for count in self.modules.split("-")] if self.selection == "multistage" else [1]

    @property
    def module_lengths(self) -> list[int]:
        """Module after module. The first stages have an item more, if `length` does not divide."""
        shortest, n_longer = divmod(self.length, len(self.modules_per_stage))
        stages = enumerate(self.modules_per_stage)
        return [shortest + (stage < n_longer) for stage, count in stages for _ in range(count)]

    @property
    def ends_with_mle(self) -> bool:
        """By default a fixed-length test does, as in the first paper; one that stops on its SE keeps its estimator."""
        return (self.final_estimator or ("mle" if self.stop_se is None else self.estimator)) == "mle"

    @property
    def se_is_posterior(self) -> bool:
        """By default the SE is the estimator's own: the posterior SD for EAP, 1 / √information for MLE."""
        return self.se_kind == "posterior" if self.se_kind else self.estimator == "eap"


_GENERATED = Needs("with recorded `responses`", lambda values: values["responses"] is None)
_WITH_DIF = Needs("without `dif_share`", lambda values: values["dif_share"] > 0)


@dataclass(frozen=True)
class Population(Settings):
    """Who takes the test, and which items are biased against whom."""

    examinees: int = setting(5000, Whole(1, MAX_EXAMINEES), "How many take the test.")
    n_groups: int = setting(
        2,
        Whole(2, MAX_GROUPS),
        "Groups in all: R, F, then G3, G4, ..., which have means between those two and no DIF.",
        _GENERATED,
    )
    focal_share: float = setting(
        0.5, RATE, "The share of examinees in the focal group, F. The other groups divide the rest equally.", _GENERATED
    )
    impact: float = setting(0.0, Number(-4, 4), "How many reference SDs lower the focal mean is.", _GENERATED)
    focal_sd: float = setting(1.0, Number(above=0, most=4), "The focal group's SD. The reference's is 1.", _GENERATED)
    skew: float = setting(0.0, Number(-2, 2), "The skewness of ability, which is then gamma.", _GENERATED)
    start_correlation: float | None = setting(
        None,
        RATE,
        "Start each test from an earlier score, which has this correlation with ability within groups.",
        _GENERATED,
    )
    dif_parameter: str = setting("b", Choice("a", "b"), "The parameter that has the DIF.", _WITH_DIF)
    dif_share: float = setting(
        0.0, Number(0, 1), "The share of the pool that is biased, drawn afresh in each replication.", _GENERATED
    )
    dif_size: float = setting(0.4, Number(-4, 4), "What is added to that parameter for the focal group.", _WITH_DIF)


_WITH_MOVED = Needs("without `drift_share`", lambda values: values["drift_share"] > 0)
_WITH_DOMAINS = Needs("without `domain_correlation`", lambda values: values["domain_correlation"] < 1)


@dataclass(frozen=True)
class Misfit(Settings):
    """How responses depart from the pool's model, alike in all groups. Items are drawn afresh in each replication."""

    drift: float = setting(0.0, Number(0, 2), "The SD of errors in the pool's b, common to all groups.", _GENERATED)
    drift_share: float = setting(
        0.0, Number(0, 1), "The share of the pool whose b has moved by `drift_size`.", _GENERATED
    )
    drift_size: float = setting(0.5, Number(-4, 4), "How much harder those items are than the pool says.", _WITH_MOVED)
    slope_drift: float = setting(0.0, Number(0, 1), "The SD of errors in the log of the pool's a.", _GENERATED)
    # At these two limits, a tenth of the responses to the worst item still depend on ability.
    guessing: float = setting(
        0.0, Number(0, 0.4), "The mean chance of the top score whatever the ability, beyond the pool's c.", _GENERATED
    )
    slips: float = setting(0.0, Number(0, 0.2), "The mean chance of a score of 0 whatever the ability.", _GENERATED)
    domain_correlation: float = setting(
        1.0,
        Number(0.1, 1),
        "Below 1, each content domain has a trait of its own, and the traits correlate by this.",
        _GENERATED,
    )
    domain_attribute: str | None = setting(
        None,
        Text(),
        "The pool's attribute for those domains. By default its first, or with none, four arbitrary domains.",
        _WITH_DOMAINS,
    )
    hurried_share: float = setting(
        0.0, Number(0, 1), "The share of examinees who answer at chance from some point late in the test.", _GENERATED
    )
    miskeyed_share: float = setting(0.0, Number(0, 1), "The share of the pool that is scored in reverse.", _GENERATED)


@dataclass(frozen=True)
class Seeding(Settings):
    """Pretest items, which are given at random and never scored."""

    pretest_share: float = setting(
        0.0,
        Number(least=0, below=1),
        "The share of the pool whose parameters are hidden, which makes them pretest items.",
        _GENERATED,
    )
    pretest_length: int = setting(
        5, Whole(1, MAX_LENGTH), "Pretest items in each test, beside its `length`, if there are as many."
    )


@dataclass(frozen=True)
class Seed(Settings):
    """Where the random numbers start."""

    seed: int = setting(1, Whole(0), "The seed of all random draws.")
