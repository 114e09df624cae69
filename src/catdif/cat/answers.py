"""Where a response comes from: a model of the examinee, or a record of what they answered."""

from typing import NamedTuple

import numpy as np

from catdif._runtime.compiled import inlined
from catdif.data.limits import MAX_LENGTH
from catdif.irt.items import Items
from catdif.irt.models import probabilities
from catdif.irt.responses import Responses

CHANCE = 0.25  # of a right answer to a right-or-wrong item that is not read: one option in four
NEVER_HURRIED = MAX_LENGTH  # a position, counted from 0, that no test reaches


class Departures(NamedTuple):
    """How generated responses depart from the items' model. All but the last have an entry an item."""

    trait: np.ndarray  # which of an examinee's traits the item measures
    guess: np.ndarray  # the chance of the top score, whatever the ability
    slip: np.ndarray  # the same for a score of 0
    is_miskeyed: np.ndarray  # scored in reverse
    hurried_from: np.ndarray  # for each examinee, the position from which they answer at chance

    @classmethod
    def none(cls, n_items: int, n_examinees: int) -> "Departures":
        """Responses that follow the model."""
        never = np.full(n_examinees, NEVER_HURRIED, np.int64)
        return cls(np.zeros(n_items, np.int64), np.zeros(n_items), np.zeros(n_items), np.zeros(n_items, bool), never)


class Answers(NamedTuple):
    """The examinees as the loop meets them."""

    is_recorded: bool
    record: Responses
    theta: np.ndarray  # [examinee, trait]
    is_focal: np.ndarray
    true_items: Items  # the pool as everyone else meets it, then as the focal group does
    departures: Departures

    def of_items(self, chosen: np.ndarray) -> "Answers":
        """The same generated examinees, before just the items that a mask chooses."""
        if chosen.all():
            return self
        *of_items, hurried_from = self.departures
        departures = Departures._make([*(values[chosen] for values in of_items), hurried_from])
        return self._replace(true_items=self.true_items.take(np.tile(chosen, 2)), departures=departures)


def generated(
    theta: np.ndarray, is_focal: np.ndarray, reference: Items, focal: Items, departures: Departures | None = None
) -> Answers:
    """Examinees who answer each group's true items. `theta` has their true ability, or a column for each trait."""
    no_record = Responses.of(np.zeros(len(theta), int), np.empty(0), np.empty(0))
    both = Items.of(*(np.concatenate(pair) for pair in zip(reference.parameters, focal.parameters, strict=True)))
    traits = np.array(np.column_stack([theta]), float, order="C")
    departures = departures or Departures.none(len(reference.slope), len(theta))
    return Answers(False, no_record, traits, np.array(is_focal, bool), both, departures)


def recorded(record: Responses, items: Items) -> Answers:
    """Examinees who give the responses in `record`."""
    return Answers(True, record, np.empty((0, 1)), np.empty(0, np.bool_), items, Departures.none(0, 0))


@inlined
def load_examinee(answers: Answers, examinee: int, known: np.ndarray) -> None:
    """Fill `known` with the examinee's recorded response to each item, or -1 where it cannot be given."""
    for item in range(len(known)):
        known[item] = -1 if answers.is_recorded else 0
    for row in range(answers.record.start[examinee], answers.record.start[examinee + 1]):
        known[answers.record.item[row]] = answers.record.response[row]


@inlined
def _at_chance(top_score: int, uniform: float) -> int:
    """An item with more than two scores has no options to pick from, so each score is as likely as any other."""
    if top_score == 1:
        return int(uniform < CHANCE)
    return int(uniform * (top_score + 1))


@inlined
def _by_model(items: Items, item: int, theta: float, uniform: float, probability: np.ndarray) -> int:
    probabilities(items, item, theta, probability)
    response = 0
    for k in range(items.top_score[item]):
        uniform -= probability[k]
        response += uniform >= 0
    return response


@inlined
def draw(answers: Answers, examinee: int, item: int, position: int, uniform: float, probability: np.ndarray) -> int:
    """A generated examinee's response, from a uniform random number. `probability` is working space."""
    items, departures = answers.true_items, answers.departures
    top_score, guess, slip = items.top_score[item], departures.guess[item], departures.slip[item]
    if position >= departures.hurried_from[examinee]:
        return _at_chance(top_score, uniform)
    if uniform < slip:
        response = 0
    elif uniform >= 1 - guess:
        response = top_score
    else:
        if guess + slip > 0:
            uniform = (uniform - slip) / (1 - guess - slip)  # uniform again, given that neither happened
        version = item + len(items.slope) // 2 * answers.is_focal[examinee]
        response = _by_model(items, version, answers.theta[examinee, departures.trait[item]], uniform, probability)
    return top_score - response if departures.is_miskeyed[item] else response
