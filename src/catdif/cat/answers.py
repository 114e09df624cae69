"""Where a response comes from: a model of the examinee, or a record of what they answered."""

from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inlined
from catdif.irt.items import Items
from catdif.irt.models import probabilities
from catdif.irt.responses import Responses


class Answers(NamedTuple):
    """The examinees as the loop meets them."""

    is_recorded: bool
    record: Responses
    theta: np.ndarray
    is_focal: np.ndarray
    true_items: Items  # the pool as the reference group meets it, then as the focal group does


def generated(theta: np.ndarray, is_focal: np.ndarray, reference: Items, focal: Items) -> Answers:
    """Examinees of true ability `theta`, who answer each group's true items."""
    no_record = Responses.of(np.zeros(len(theta), int), np.empty(0), np.empty(0))
    both = Items.of(*(np.concatenate(pair) for pair in zip(reference.parameters, focal.parameters, strict=True)))
    return Answers(False, no_record, np.array(theta, float), np.array(is_focal, bool), both)


def recorded(record: Responses, items: Items) -> Answers:
    """Examinees who give the responses in `record`."""
    return Answers(True, record, np.empty(0), np.empty(0, np.bool_), items)


@inlined
def load_examinee(answers: Answers, examinee: int, known: np.ndarray) -> None:
    """Fill `known` with the examinee's recorded response to each item, or -1 where it cannot be given."""
    for item in range(len(known)):
        known[item] = -1 if answers.is_recorded else 0
    for row in range(answers.record.start[examinee], answers.record.start[examinee + 1]):
        known[answers.record.item[row]] = answers.record.response[row]


@inlined
def draw(answers: Answers, examinee: int, item: int, uniform: float, probability: np.ndarray) -> int:
    """A generated examinee's response, from a uniform random number. `probability` is working space."""
    items = answers.true_items
    version = item + len(items.slope) // 2 * answers.is_focal[examinee]
    probabilities(items, version, answers.theta[examinee], probability)
    response = 0
    for k in range(items.top_score[version]):
        uniform -= probability[k]
        response += uniform >= 0
    return response
