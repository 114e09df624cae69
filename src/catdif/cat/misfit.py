"""The ways in which generated responses depart from the pool's model, alike in all groups. None is DIF."""

import numpy as np
import pandas as pd

from catdif.cat.answers import NEVER_HURRIED, Departures
from catdif.cat.settings import Misfit
from catdif.cat.streams import Streams, draw_share
from catdif.data.pool import Pool
from catdif.errors import InputError, listed, option
from catdif.irt.items import Items

_ARBITRARY_DOMAINS = 4  # as many as TIMSS's content domains
_MOST_DOMAINS = 30  # every examinee has a trait for each; an attribute with more values is no content domain
_SPREAD = (0.5, 1.5)  # of items' guessing and slips, times their mean. A mean of .2 gives the usual .1 to .3
_HURRY_BEGINS = (0.6, 0.9)  # as a share of the test's length


def item_domains(pool: Pool, misfit: Misfit) -> np.ndarray:
    """Each item's domain, counted from 0. Raises InputError if the attribute cannot give domains."""
    if misfit.domain_correlation == 1:
        return np.zeros(len(pool), np.int64)
    attributes = pool.attributes
    if misfit.domain_attribute is None and attributes.columns.empty:
        return np.arange(len(pool)) % _ARBITRARY_DOMAINS
    name = (misfit.domain_attribute or attributes.columns[0]).lower()
    if name not in attributes:
        raise InputError(
            f"{pool.name}: has no attribute '{misfit.domain_attribute}' for {option('domain_attribute')}. "
            f"It has {listed(attributes) or 'none'}."
        )
    domain, values = pd.factorize(attributes[name], use_na_sentinel=False)
    if not 2 <= len(values) <= _MOST_DOMAINS:
        raise InputError(
            f"{pool.name}: content domains need an attribute with 2 to {_MOST_DOMAINS} values, and '{name}' has "
            f"{len(values):,}. Name another with {option('domain_attribute')}."
        )
    return domain.astype(np.int64)


def draw_traits(theta: np.ndarray, domains: np.ndarray, misfit: Misfit, stream: Streams) -> np.ndarray:
    """[examinee, domain]: general ability plus noise that no group has more of, so that no item has DIF given it."""
    if misfit.domain_correlation == 1:
        return theta[:, None]
    # Two traits share the variance 1 out of 1 + sd² each.
    sd = np.sqrt(1 / misfit.domain_correlation - 1)
    return theta[:, None] + sd * stream("domains").normal(size=(len(theta), domains.max() + 1))


def draw_drift(n_items: int, misfit: Misfit, stream: Streams) -> np.ndarray:
    """How much harder each item is than the pool says."""
    has_moved = draw_share(stream("moved items"), misfit.drift_share, np.ones(n_items, bool))
    return misfit.drift * stream("drift").normal(size=n_items) + misfit.drift_size * has_moved


def with_true_slopes(items: Items, misfit: Misfit, stream: Streams) -> Items:
    """The items with lognormal errors in their slopes."""
    if not misfit.slope_drift:
        return items
    return items.changed(factor=np.exp(misfit.slope_drift * stream("slopes").normal(size=len(items.slope))))


def draw_departures(
    domains: np.ndarray, is_miskeyed: np.ndarray, n_examinees: int, length: int, misfit: Misfit, stream: Streams
) -> Departures:
    """Each item's guessing and slips, and where each examinee begins to hurry in a test of `length` items."""
    guess = misfit.guessing * stream("guessing").uniform(*_SPREAD, len(domains))
    slip = misfit.slips * stream("slips").uniform(*_SPREAD, len(domains))
    hurried_from = np.full(n_examinees, NEVER_HURRIED, np.int64)
    if misfit.hurried_share:
        rng = stream("hurry")
        is_hurried = rng.random(n_examinees) < misfit.hurried_share
        hurried_from[is_hurried] = length * rng.uniform(*_HURRY_BEGINS, is_hurried.sum())
    return Departures(domains, guess, slip, is_miskeyed, hurried_from)
