"""Which logs a power analysis generates. Whatever cannot be done is refused here, before the work starts."""

from typing import NamedTuple

import numpy as np

from catdif.cat.settings import Population
from catdif.data.pool import Pool
from catdif.dif.data import MIN_PER_GROUP
from catdif.errors import InputError, listed, option
from catdif.montecarlo.power.settings import MOST_LOGS, PowerSettings
from catdif.montecarlo.simulator import Simulator
from catdif.settings.declaring import Values

_N_SIZES = 6  # enough to draw a curve and to interpolate along it
_SMALL_GROUP = 100  # about the smallest that programmes review
_LEAST_RANGE = 10  # the default sizes span at least this factor
_USUAL_LOGS, _FEWEST_LOGS = 30, 10  # at each size: an SE of about .025, and the fewest that give an SE worth having
_EXAMINEES_A_SIZE = 300_000  # by default, so that all sizes take under a minute on two cores
_MOST_EXAMINEES = 200_000_000  # in all logs together: about two hours of one core


class Plan(NamedTuple):
    """The logs to generate."""

    values: Values  # every setting of `simulate`, and the seed
    pool: Pool  # with the parameters of any items that `pretest_share` hides
    sizes: list[int]  # of the focal group, rising
    replications: int  # at each size

    def simulator(self, size: int) -> Simulator:
        """What `simulate` would run, given the `focal_share` that makes this size."""
        return Simulator({**self.values, "focal_share": size / self.values["examinees"]}, self.pool)


def default_sizes(population: Population) -> list[int]:
    """Sizes in equal ratios, rounded to two digits, up to where all groups are equally large."""
    largest = max(population.examinees // population.n_groups, MIN_PER_GROUP)
    smallest = max(min(_SMALL_GROUP, largest / _LEAST_RANGE), MIN_PER_GROUP)
    rounded = (round(float(f"{size:.2g}")) for size in np.geomspace(smallest, largest, _N_SIZES)[:-1])
    return sorted({*rounded, largest})


def _check_sizes(sizes: list[int], population: Population) -> None:
    total = population.examinees
    if too_large := [size for size in sizes if size >= total]:
        raise InputError(
            f"{option('focal_examinees')} must be below the total of {total:,}, which counts all groups, but has "
            f"{listed(too_large)}. Raise {option('examinees')}."
        )
    n_reference = (total - sizes[-1]) // (population.n_groups - 1)
    if min(sizes[0], n_reference) < MIN_PER_GROUP:
        size = sizes[0] if sizes[0] < MIN_PER_GROUP else sizes[-1]
        raise InputError(
            f"No item can be tested with a focal group of {size:,} out of {total:,}: each group needs at least "
            f"{MIN_PER_GROUP}. Change {option('focal_examinees')} or {option('examinees')}."
        )


def _check_work(n_sizes: int, replications: int, examinees: int) -> None:
    n_logs = n_sizes * replications
    work = f"Sizes × replications is {n_sizes:,} × {replications:,} = {n_logs:,} logs"
    remedy = f"Give fewer {option('replications')} or sizes."
    if n_logs > MOST_LOGS:
        raise InputError(f"{work}, over the limit of {MOST_LOGS:,}. {remedy}")
    if n_logs * examinees > _MOST_EXAMINEES:
        raise InputError(f"{work} of {examinees:,} examinees, over the limit of {_MOST_EXAMINEES:,} in all. {remedy}")


def planned(values: Values, pool: Pool, settings: PowerSettings) -> Plan:
    """The plan, with defaults filled in. Raises InputError for one that has no answer or is past a limit."""
    population = Population.among(values)
    for name in ("dif_share", "dif_size"):
        if values[name] == 0:
            raise InputError(f"With {option(name, 0)} no item is biased, so there is no power to find.")
    sizes = sorted(set(settings.focal_examinees)) or default_sizes(population)
    affordable = int(np.clip(_EXAMINEES_A_SIZE // population.examinees, _FEWEST_LOGS, _USUAL_LOGS))
    plan = Plan(values, pool, sizes, settings.replications or affordable)
    _check_sizes(sizes, population)
    _check_work(len(sizes), plan.replications, population.examinees)
    plan.simulator(sizes[0])  # building it checks the test's rules, which no size changes
    return plan
