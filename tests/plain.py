"""Textbook calculations and a reader of reports, for tests that check catdif from outside. Nothing here imports it."""

import html
import re

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import norm

Z = norm.ppf(0.975)


def make_pool(n_items, seed, slopes=(0.7, 1.5), reach=2.0):
    """2PL items, a third of them on algebra and the rest on geometry."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "item": [f"Q{number:02}" for number in range(n_items)],
            "a": rng.uniform(*slopes, n_items),
            "b": rng.uniform(-reach, reach, n_items),
            "topic": np.where(np.arange(n_items) % 3 == 0, "algebra", "geometry"),
        }
    )


def chance(pool, theta, scaling=1.0):
    """P(right) as [θ, item]."""
    return expit(scaling * pool["a"].to_numpy() * (np.asarray(theta)[:, None] - pool["b"].to_numpy()))


def information(pool, theta, scaling=1.0):
    p = chance(pool, theta, scaling)
    return (scaling * pool["a"].to_numpy()) ** 2 * p * (1 - p)


def answer(pool, people, harder_for_f, seed, scaling=1.0):
    """Responses as [examinee, item], from the columns theta_true and group."""
    theta, is_focal = people["theta_true"], (people["group"] == "F").to_numpy()[:, None]
    biased_pool = pool.assign(b=pool["b"] + harder_for_f)
    p = np.where(is_focal, chance(biased_pool, theta, scaling), chance(pool, theta, scaling))
    return (np.random.default_rng(seed).random(p.shape) < p).astype(float)


def as_log(matrix, pool, people):
    """A row for each response that is not NaN."""
    row, column = np.nonzero(~np.isnan(matrix))
    log = people.iloc[row].assign(item=pool["item"].to_numpy()[column], response=matrix[row, column].astype(int))
    return log.assign(position=log.groupby("examinee").cumcount() + 1).reset_index(drop=True)


def as_matrix(log, pool):
    wide = log.pivot(index="examinee", columns="item", values="response")
    return wide.reindex(index=log["examinee"].unique(), columns=pool["item"]).to_numpy(float)


def log_likelihood(matrix, pool, nodes, scaling):
    p = chance(pool, nodes, scaling)
    return (matrix == 1) @ np.log(p).T + (matrix == 0) @ np.log1p(-p).T


def information_se(matrix, pool, theta, scaling=1.0):
    return (information(pool, theta, scaling) * ~np.isnan(matrix)).sum(axis=1) ** -0.5


def mle(matrix, pool, scaling=1.0):
    """On [-4, 4], by bisection: a 2PL likelihood has one peak."""
    low, high = np.full(len(matrix), -4.0), np.full(len(matrix), 4.0)
    for _ in range(32):
        middle = (low + high) / 2
        rises = np.nansum(pool["a"].to_numpy() * (matrix - chance(pool, middle, scaling)), axis=1) > 0
        low, high = np.where(rises, middle, low), np.where(rises, high, middle)
    return (low + high) / 2


def posterior(matrix, pool, n_nodes, scaling=1.0, bound=4):
    """Nodes, and weights [examinee, node] under a N(0, 1) prior, by the trapezoid rule."""
    nodes = np.linspace(-bound, bound, n_nodes)
    prior = norm.pdf(nodes) * np.where(np.abs(nodes) == bound, 0.5, 1)
    weights = prior * np.exp(log_likelihood(matrix, pool, nodes, scaling))
    return nodes, weights / weights.sum(axis=1, keepdims=True)


def eap(matrix, pool, n_nodes, scaling=1.0, bound=4):
    """The posterior mean and SD."""
    nodes, weights = posterior(matrix, pool, n_nodes, scaling, bound)
    mean = weights @ nodes
    return mean, np.sqrt(weights @ nodes**2 - mean**2)


def mepv_test(matrix, pool, stop_se, n_nodes, se_kind="posterior", scaling=1.0):
    """The responses that an MEPV test with EAP scoring takes from `matrix`, as docs/simulation.md states the rule."""
    taken, going = np.full(matrix.shape, np.nan), np.ones(len(matrix), bool)
    for position in range(len(pool)):
        is_open = np.isnan(taken) & ~np.isnan(matrix)
        going &= is_open.any(axis=1)
        if not going.any():
            break
        nodes, weights = posterior(taken, pool, n_nodes, scaling)
        right, right_now = chance(pool, nodes, scaling), chance(pool, weights @ nodes, scaling)
        penalty = 0
        for likelihood, outcome_chance in [(right, right_now), (1 - right, 1 - right_now)]:
            total, first, second = ((weights * nodes**power) @ likelihood for power in range(3))
            penalty = penalty + outcome_chance * (second / total - (first / total) ** 2)
        if position == 0:
            penalty = -information(pool, [0.0], scaling)
        item = np.where(is_open, penalty, np.inf).argmin(axis=1)[going]
        taken[going, item] = matrix[going, item]
        theta, se = eap(taken, pool, n_nodes, scaling)
        going &= (se if se_kind == "posterior" else information_se(taken, pool, theta, scaling)) > stop_se
    return taken


def options(**settings):
    """Settings as command-line options."""
    return [word for name, value in settings.items() for word in (f"--{name.replace('_', '-')}", value)]


def text_of(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def table_after(page, heading):
    """The cells of the first table after some text, a list for each row below the header."""
    body = page.split(heading, 1)[1].split("<tbody>", 1)[1].split("</tbody>", 1)[0]
    return [[text_of(cell) for cell in re.findall(r"<td.*?</td>", row, re.S)] for row in body.split("</tr>")[:-1]]


def numbers(text):
    """The numbers in a text, without those inside names such as M6."""
    found = re.findall(r"(?<![\w.])[-+]?\d[\d,]*(?:\.\d+)?", text)
    return [float(number.replace(",", "")) for number in found]


def numbers_after(text, words, count):
    assert words in text
    return numbers(text.split(words, 1)[1])[:count]


def assert_rows(table, expected, keys, atol=1e-9):
    """The table has the expected rows and no others, in any order. It may have more columns."""
    expected = pd.DataFrame(expected).set_index(keys).sort_index()
    found = table.set_index(keys).sort_index()[expected.columns]
    assert list(found.index) == list(expected.index)
    for column in expected:
        np.testing.assert_allclose(
            found[column].astype(float), expected[column].astype(float), rtol=0, atol=atol, err_msg=column
        )


def assert_page_shows(page, name, table, columns):
    """Each row of the page's table `name` has these values of the CSV file's row, in order, to three decimals."""
    rows = table_after(page, f'id="{name}"')
    assert len(rows) == len(table)
    for row, values in zip(rows, table[columns].to_numpy(float), strict=True):
        shown = iter(numbers(" ".join(row)))
        for value in values[~np.isnan(values)]:
            assert any(abs(number - value) < 5.01e-4 for number in shown), (name, row, value)
