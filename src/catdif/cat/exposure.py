"""Exposure control: a running quota for each item, and a random draw among the best few."""

import math

import numpy as np

from catdif._runtime.compiled import inlined
from catdif.cat.settings import Rules
from catdif.data.limits import MAX_CELLS
from catdif.errors import InputError, option

_ROUNDING = 1e-9


def most_uses(rate: float, n_examinees: int) -> int:
    """How often an item may be given in all, at the maximum exposure `rate`."""
    return math.floor(rate * n_examinees + _ROUNDING)


def check_assembly(n_items: int, rules: Rules) -> None:
    """Refuse a fixed form or a multistage test that cannot be assembled as asked."""
    if not rules.is_assembled:
        return
    test = f"A {rules.selection} test"
    if rules.max_exposure < 1:
        raise InputError(f"{test} cannot keep a limit on exposure. Leave out {option('max_exposure')}.")
    if rules.stop_se is not None:
        raise InputError(f"{test} has a fixed length. Leave out {option('stop_se')}.")
    if min(rules.module_lengths) == 0:
        raise InputError(f"{test} of {rules.length} items cannot have the stages {rules.modules}.")
    if (needed := sum(rules.module_lengths)) > n_items:
        raise InputError(
            f"The pool cannot fill the test. {test} of {rules.length} items needs {needed:,} in all, but the pool "
            f"has {n_items:,}. Use more items or a shorter test."
        )


def check_capacity(n_items: int, rules: Rules, n_examinees: int) -> None:
    """Refuse a pool that cannot fill everyone's test within the exposure limit."""
    check_assembly(n_items, rules)
    if rules.min_length > rules.length:
        raise InputError(f"The minimum length, {rules.min_length}, is above the maximum, {rules.length}.")
    length = rules.length if rules.stop_se is None else rules.min_length
    if (longest := min(rules.length, n_items)) * n_examinees > MAX_CELLS:
        raise InputError(
            f"{n_examinees:,} examinees × a length of {longest} is over the limit of {MAX_CELLS:,} responses."
        )
    uses = most_uses(rules.max_exposure, n_examinees)
    if n_items * uses < length * n_examinees:
        remedy = f"at least {math.ceil(length * n_examinees / uses):,} items" if uses else "more examinees"
        raise InputError(
            f"The pool cannot fill the test. {n_examinees:,} examinees × {length} items need "
            f"{length * n_examinees:,} administrations, but {n_items:,} items × {uses:,} uses each (maximum "
            f"exposure {rules.max_exposure:g}) give {n_items * uses:,}. Use {remedy}, a shorter test or a "
            "higher maximum exposure."
        )


def check_achieved(uses: np.ndarray, rules: Rules, n_examinees: int) -> None:
    """A pool with almost nothing to spare can pass `check_capacity` and still run dry."""
    allowed = most_uses(rules.max_exposure, n_examinees)
    if uses.max() > allowed:
        raise InputError(
            f"The pool ran out of eligible items: to finish the tests, one was given {uses.max():,} times, where "
            f"{n_examinees:,} examinees × maximum exposure {rules.max_exposure:g} allow {allowed:,}. "
            "Use more items, a shorter test or a higher maximum exposure."
        )


@inlined
def quota(rate: float, examinees_so_far: int, final_quota: int) -> int:
    """Uses allowed by now. It rounds up, or the first examinee could be given nothing."""
    return min(math.ceil(rate * examinees_so_far - _ROUNDING), final_quota)


@inlined
def group_size(sizes: np.ndarray, nodes: np.ndarray, theta: float) -> int:
    """How many of the best items to draw among, in θ's band of the range of the `nodes`."""
    if len(sizes) == 1:
        return sizes[0]
    return sizes[min(int((theta - nodes[0]) / (nodes[-1] - nodes[0]) * len(sizes)), len(sizes) - 1)]
