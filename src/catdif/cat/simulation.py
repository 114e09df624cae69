"""One administration, to generated examinees or to recorded ones."""

from typing import NamedTuple

import numpy as np

from catdif.cat.administration import AdaptiveTest
from catdif.cat.answers import generated, recorded
from catdif.cat.examinees import draw_examinees
from catdif.cat.misfit import draw_departures, draw_drift, draw_traits, item_domains, with_true_slopes
from catdif.cat.pretest import lenders, seeded, true_items
from catdif.cat.settings import Misfit, Population, Rules, Seeding
from catdif.cat.streams import Streams, draw_share
from catdif.data.log import Log
from catdif.data.pool import Pool
from catdif.errors import InputError, option
from catdif.irt.items import Items


class Simulation(NamedTuple):
    """A log, and the truth about its items: an entry for each item of the pool."""

    log: Log
    biased: np.ndarray
    miskeyed: np.ndarray  # such an item is neither biased nor clean
    drift: np.ndarray  # how much harder it is for everyone than the pool says

    @classmethod
    def without_truth(cls, log: Log, n_items: int) -> "Simulation":
        """Of recorded responses, where every item counts as clean."""
        return cls(log, np.zeros(n_items, bool), np.zeros(n_items, bool), np.zeros(n_items))


class World(NamedTuple):
    """What generated responses follow from, and the test does not know."""

    pool: Pool  # with the parameters of any items that the test has only as pretest items
    is_pretest: np.ndarray
    population: Population
    misfit: Misfit
    seeding: Seeding


def check_generating(world: World, rules: Rules) -> None:
    """Raise InputError if responses cannot be generated as asked. Any item may be drawn to be biased."""
    pool, _, population, misfit, _ = world
    flattest = pool.table["a"].min()
    if population.dif_share > 0 and population.dif_parameter == "a" and flattest + population.dif_size <= 0:
        raise InputError(
            f"A DIF size of {population.dif_size:g} in a would leave an item no positive slope: the pool's lowest a "
            f"is {flattest:.3g}."
        )
    if population.dif_share + misfit.miskeyed_share > 1:
        raise InputError(
            f"{option('dif_share')} and {option('miskeyed_share')} add up to more than 1, but no item is both."
        )
    if misfit.hurried_share and rules.stop_se is not None:
        raise InputError(f"{option('hurried_share')} needs a test of fixed length. Leave out {option('stop_se')}.")
    item_domains(pool, misfit)
    lenders(pool)


def _with_dif(items: Items, biased: np.ndarray, population: Population, scaling: float) -> Items:
    if population.dif_parameter == "b":
        return items.changed(shift=population.dif_size * biased)
    return Items.of(items.slope + scaling * population.dif_size * biased, *items.parameters[1:])


def simulate(test: AdaptiveTest, world: World, stream: Streams) -> Simulation:
    """DIF and misfit change how responses are generated. Selection and scoring keep the pool's parameters."""
    pool, is_pretest, population, misfit, seeding = world
    people = draw_examinees(population, stream)
    # Every item has the same chance, so the share among administered items is right on average.
    biased = draw_share(stream("dif"), population.dif_share, np.ones(len(pool), bool))
    miskeyed = draw_share(stream("miskeyed"), misfit.miskeyed_share, ~biased)
    drift = draw_drift(len(pool), misfit, stream)
    drifted = true_items(pool, stream("pretest parameters")).changed(shift=drift)
    # One stream gives both groups the same errors in their slopes.
    reference, focal = (
        with_true_slopes(items, misfit, stream)
        for items in (drifted, _with_dif(drifted, biased, population, pool.scaling))
    )
    domains = item_domains(pool, misfit)
    departures = draw_departures(domains, miskeyed, population.examinees, test.rules.length, misfit, stream)
    traits = draw_traits(people.theta, domains, misfit, stream)
    answers = generated(traits, people.is_focal, reference, focal, departures)
    log = test.administer(answers.of_items(~is_pretest), stream("test"), people.start)
    log = seeded(log, answers, is_pretest, seeding, stream("pretest"))
    return Simulation(log.with_columns(group=people.group, theta_true=people.theta), biased, miskeyed, drift)


def replay(test: AdaptiveTest, record: Log, stream: Streams) -> Log:
    """The test over recorded responses. An item that an examinee never answered is not eligible for them."""
    log = test.administer(recorded(record.responses, test.pool.items), stream("test"))
    return log.with_columns(**record.examinees.filter(["examinee", "group"]))
