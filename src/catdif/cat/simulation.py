"""One administration, to generated examinees or to recorded ones."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from catdif.cat.administration import AdaptiveTest
from catdif.cat.answers import generated, recorded
from catdif.cat.settings import Population
from catdif.data.groups import group_labels
from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.errors import InputError
from catdif.irt.items import Items

Streams = Callable[[str], np.random.Generator]


class Simulation(NamedTuple):
    """A log, and the truth about its items."""

    log: Log
    biased: np.ndarray  # a mask over the pool


def streams(*key: int) -> Streams:
    """One independent stream of random numbers for each purpose under this key."""
    return lambda purpose: np.random.default_rng([*key, *purpose.encode()])


def draw_examinees(population: Population, stream: Streams) -> tuple[np.ndarray, np.ndarray]:
    """True abilities, and who is focal. Skewed abilities are gamma, with mean 0 and SD 1."""
    count, rng = population.examinees, stream("ability")
    is_focal = stream("group").permutation(count) < round(population.focal_share * count)
    if population.skew:
        shape = 4 / population.skew**2
        theta = np.sign(population.skew) * (rng.gamma(shape, size=count) - shape) / np.sqrt(shape)
    else:
        theta = rng.normal(size=count)
    return np.where(is_focal, theta * population.focal_sd - population.impact, theta), is_focal


def check_dif(pool: Pool, population: Population) -> None:
    """Refuse DIF that some item could not have. Any item may be drawn to be biased."""
    flattest = pool.table["a"].min()
    if population.dif_share > 0 and population.dif_parameter == "a" and flattest + population.dif_size <= 0:
        raise InputError(
            f"A DIF size of {population.dif_size:g} in a would leave an item no positive slope: the pool's lowest a "
            f"is {flattest:.3g}."
        )


def simulate(test: AdaptiveTest, population: Population, stream: Streams) -> Simulation:
    """DIF and drift change how responses are generated. Selection and scoring keep the pool's parameters."""
    n_items = len(test.pool)
    theta, is_focal = draw_examinees(population, stream)
    # Every item has the same chance, so the share among administered items is right on average.
    rng = stream("dif")
    biased = rng.permutation(n_items) < int(population.dif_share * n_items + rng.random())
    reference = test.pool.items.changed(shift=population.drift * stream("drift").normal(size=n_items))
    if population.dif_parameter == "b":
        focal = reference.changed(shift=population.dif_size * biased)
    else:
        slope = reference.slope + test.pool.scaling * population.dif_size * biased
        focal = Items.of(slope, reference.guessing, reference.steps, reference.is_graded)
    log = test.administer(generated(theta, is_focal, reference, focal), stream("test"))
    return Simulation(log.with_columns(group=group_labels(is_focal), theta_true=theta), biased)


def replay(test: AdaptiveTest, record: Log, stream: Streams) -> Log:
    """The test over recorded responses. An item that an examinee never answered is not eligible for them."""
    log = test.administer(recorded(record.responses, test.pool.items), stream("test"))
    return log.with_columns(**record.examinees.filter(["examinee", "group"]))
