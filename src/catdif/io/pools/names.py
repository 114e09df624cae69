"""What each column of a pool stands for. A column that may be a parameter or the ID is read or refused."""

import re
from collections import defaultdict

import numpy as np

from catdif.errors import InputError, listed, option
from catdif.io.settings import PoolFormat
from catdif.io.tables.columns import Columns
from catdif.io.tables.sheet import column_key

# A role, and its usual names as `column_key` spells them.
_USUAL_NAMES = {
    "a": "a|slope|discrimination|discrim|discr|disc|dscrmn|alpha",
    "b": "b|difficulty|diff|dffclt|location|loc|beta|measure|threshold|delta|lambda|xsi",
    "c": "c|g|guess|guessing|gussng|pseudoguessing|pseudochance|chance|lowerasymptote",
    "upper": "u|upper|upperasymptote",
    "d": "d",  # an upper asymptote in catR, and an intercept in mirt
    "intercept": "intercept",
    "model": "model",
    "cats": "cats|ncat|ncats|ncategories",
}
_NUMBERED_NAMES = {
    "b": "b|step|threshold|thresh|beta|betaj|delta|deltaj|cb",
    "tau": "tau",  # added to the location b
    "d": "d",  # taken from the location b; in mirt, intercepts
    "ak": "ak",  # mirt's scoring of the categories
    "par": "par",  # irtQ and TestDesign
}
_PREFIX, _SUFFIX = (
    "(?:items|item|irt|rasch|par|param|parameter)?",
    "(?:j|par|param|parameter|est|estimate|value|logits?)?",
)
_ID_NAMES = (  # from the surest to the least sure
    "item",
    "id|itemid",
    "(item|question)(id|code|no|nr|num|number|identifier)|qid|identifier",
    "(item)?(name|label)|question|code",
)
_ROW_NAMES = "|unnamed0|rownames?"
_PARAMETER_WORDS = (
    r"slope|discrim|diffic|easi|guess|slip|thresh|asympt|intercept|step|param|scaling|logit|^[abcdgu]\d*$"
)
_STATISTICS = (  # names of numbers that banks keep beside the parameters
    r"^se|se$|err|^sd|^dif[ab]$|^p$|^p(val|plus)|bis|corr|^r(it|ir)?$|fit|msq|time|expos|rate|share|weight"
    r"|mean|^f1$"  # mirt's coef() adds the mean and variance of ability
)
_TYPICAL_VALUES = {"a": (0.01, 6.0), "c": (0.0, 0.5), "upper": (0.7, 1.0)}  # wide enough for any bank that we know


def usual_role(title: str) -> str | None:
    """The parameter that a column's name usually stands for, such as "a" for Slope or "b2" for step_2."""
    key = column_key(title)
    if key in ("a1", "itemsa1"):  # mirt
        return "a"
    for role, names in _USUAL_NAMES.items():
        if re.fullmatch(f"{_PREFIX}(?:{names}){_SUFFIX}", key):
            return role
    for role, names in _NUMBERED_NAMES.items():
        if match := re.fullmatch(rf"(?:items|irt)?(?:{names})(\d{{1,3}})", key):
            return f"{role}{int(match[1])}"
    return None


def mapped_roles(layout: PoolFormat) -> dict[str, str]:
    """The role of each column that the user named, by the column's key."""
    roles = {}
    for ours, theirs in layout.pool_columns.items():
        role = "item" if column_key(ours) in ("item", "id") else usual_role(ours)
        if role is None:
            raise InputError(
                f"{option('pool_columns')}: there is no pool column '{ours}' to map. The columns are item, model, "
                "a, b, c, intercept, and b1, b2, ... or tau1, tau2, ... or d1, d2, ..."
            )
        roles[column_key(theirs)] = role
    return roles


def _holds_numbers(table: Columns, column: str) -> bool:
    values, is_text = table.numbers_in(column)
    return bool(np.count_nonzero(~np.isnan(values)) > np.count_nonzero(is_text))


def _has_fractions(table: Columns, column: str) -> bool:
    return _holds_numbers(table, column) and bool((table.numbers_in(column)[0] % 1 > 0).any())


def _ask(table: Columns, columns: list[str], doubt: str, role: str) -> None:
    title = table.titles[columns[0]]
    table.problems.add(
        table.name,
        f"{doubt}. Say what it is, as in {option('pool_columns', {role: title})}, or that it is neither a parameter "
        f"nor the ID: {option('pool_attributes', [title])}.",
    )


def _parameter_columns(table: Columns, open_columns: list[str], taken: dict[str, str]) -> dict[str, str]:
    candidates = defaultdict(list)
    for column in open_columns:
        if (role := usual_role(table.titles[column])) and role not in taken:
            candidates[role].append(column)
    chosen = {}
    for role, columns in candidates.items():
        # Beside b, a column Difficulty of words or of levels 1 to 3 is an attribute.
        rivals = [one for one in columns if column_key(table.titles[one]) == role or _has_fractions(table, one)]
        chosen[role] = (rivals or columns)[0]
        if len(rivals) > 1:
            titles = listed(f"'{table.titles[column]}'" for column in rivals)
            _ask(table, rivals, f"more than one column may be {role}: {titles}", role)
    return chosen


def _id_column(table: Columns, open_columns: list[str], log_title: str | None) -> str | None:
    """`log_title` is what the responses call their item column, if the user has said."""

    def called(names: str) -> list[str]:
        return [column for column in open_columns if re.fullmatch(names, column_key(table.titles[column]))]

    patterns = [_ID_NAMES[0], *([re.escape(column_key(log_title))] if log_title else []), *_ID_NAMES[1:]]
    named = list(dict.fromkeys(column for names in patterns for column in called(names)))
    row_names = [column for column in called(_ROW_NAMES) if column == next(iter(table.text))]
    if named:
        # Were the responses to use the other column's labels, only shared labels could let that pass unseen.
        for rival in named[1:]:
            ids, others = np.asarray(table.text[named[0]]), np.asarray(table.text[rival])
            if table.may_be_id(rival) and np.isin(others[others != ids], ids).any():
                titles = f"'{table.titles[rival]}' and '{table.titles[named[0]]}'"
                _ask(table, [rival], f"both {titles} may be the item ID, and they number the items differently", "item")
        return named[0]
    if not row_names or _holds_numbers(table, row_names[0]):
        for column in open_columns:
            if column not in row_names and len(table.rows) > 1 and table.may_be_id(column):
                _ask(table, [column], f"has no item column, but '{table.titles[column]}' may be the item ID", "item")
    return next(iter(row_names), None)


def _check_unknown_column(table: Columns, column: str, roles: dict[str, str]) -> None:
    """Refuse a column of numbers whose name or values suggest a parameter."""
    title, values = table.titles[column], table.numbers_in(column)[0]
    key, values = column_key(title), values[~np.isnan(values)]
    if not values.any() or not _holds_numbers(table, column) or usual_role(title) in roles:
        return
    if re.search(_STATISTICS, key):
        return
    has_all = any(role.startswith("par") for role in roles)
    lacking = [
        role for role in _TYPICAL_VALUES if role not in roles and not has_all and not (role == "upper" and "d" in roles)
    ]
    fitting = [
        role for role in lacking if _TYPICAL_VALUES[role][0] <= values.min() <= values.max() <= _TYPICAL_VALUES[role][1]
    ]
    may_be_step = bool(re.fullmatch(r"\D+\d", key))
    if re.search(_PARAMETER_WORDS, key) or (_has_fractions(table, column) and (fitting or may_be_step)):
        _ask(table, [column], f"the column '{title}' may be an item parameter", (fitting or ["a"])[-1])


def assign_roles(table: Columns, layout: PoolFormat, log_title: str | None) -> tuple[dict[str, str], list[str]]:
    """The column of each role, and the columns that are attributes. Raises InputError for any in doubt."""
    keys = {column: column_key(title) for column, title in table.titles.items()}
    for title in [*layout.pool_columns.values(), *layout.pool_attributes]:
        if column_key(title) not in keys.values():
            raise InputError(f"{table.name}: has no column '{title}'. It has {listed(table.titles.values(), 30)}.")
    mapped, declared = mapped_roles(layout), set(map(column_key, layout.pool_attributes))
    roles = {mapped[key]: column for column, key in keys.items() if key in mapped}

    def still_open() -> list[str]:
        return [column for column, key in keys.items() if column not in roles.values() and key not in declared]

    roles |= _parameter_columns(table, still_open(), roles)
    if "item" not in roles and (column := _id_column(table, still_open(), log_title)):
        roles["item"] = column
    for column in still_open():
        _check_unknown_column(table, column, roles)
    table.problems.raise_if_any()
    return roles, [column for column, key in keys.items() if column not in roles.values() and key]
