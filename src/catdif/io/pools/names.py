"""What each column of a pool stands for. A column that may be a parameter or the ID is read or refused."""

import re
from collections import defaultdict

import numpy as np

from catdif.data.pool import statistics_among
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
    "par": "par|param",  # irtQ and TestDesign
}
_PREFIX, _SUFFIX = (
    "(?:items|item|irt|rasch|par|param|parameter)?",
    "(?:j|par|param|parameter|est|estimate|value|logits?|item|[1-4]pl)?",
)
_ID_NAMES = (  # from the surest to the least sure
    "item",
    "id|itemid",
    "(item|question)(id|code|no|nr|num|number|identifier)|qid|identifier",
    "(item)?(name|label)|question|code",
)
_ROW_NAMES = "|unnamed0|rownames?"
# For a column with no usual name: the words in a name that suggest each parameter, and those of a statistic.
_SUGGESTS = {
    "a": r"a|slopes?|discrim\w*|alpha",
    "b": r"b|diffic\w*|easiness|intercept|location",
    "c": r"c|guess(ing)?|chance|asymp\w*",
    "upper": r"slip\w*|inattention",
    "b1": r"thresh\w*|steps?|param\w*",
}
_OF_AN_ERROR = r"se|err(or)?|sd|std|var|dif"
_STATISTICS = (
    r"^se|se$|err|^sd|^p$|^p(val|plus)|prop|bis|corr|^r(it|ir)?$|fit|msq|info|time|expos|rate|share|weight|mean|^f1$"
)
_SCALING_NAMES, _NORMAL_METRIC = r"d|metric|scal(e|ing)\w*|\w*constant", 1.7
_TYPICAL_VALUES = {"a": (0.01, 6.0), "c": (0.0, 0.5), "upper": (0.7, 1.0)}  # wide enough for any bank that we know


def usual_role(title: str) -> str | None:
    """The parameter that a column's name usually stands for, such as "a" for Slope or "b2" for step_2."""
    key = column_key(re.sub(r"(?<=\w)\s*\([abc]\)", "", title))  # Slope (a)
    if key == "rasch":
        return "b"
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
                "a, b, c, upper, intercept, and b1, b2, ... or tau1, tau2, ... or d1, d2, ..."
            )
        roles[column_key(theirs)] = role
    return roles


def _holds_numbers(table: Columns, column: str) -> bool:
    """Whether any cell starts with a number, as 0.2, 20% and 1.3 (0.1) do."""
    return bool(table.text[column].categories.str.match(r"[-+−]?[.,]?\d").any())


def _is_blank(table: Columns, column: str) -> bool:
    return not table.numbers_in(column)[1].any() and not _holds_numbers(table, column)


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
        role = usual_role(table.titles[column])
        # A column Location of towns is an attribute, but words in a column b are faults.
        is_sure = role == "model" or column_key(table.titles[column]) in ("a", "b", "c", "b1")
        if role and role not in taken and (is_sure or _holds_numbers(table, column) or _is_blank(table, column)):
            candidates[role].append(column)
    chosen = {}
    for role, columns in candidates.items():
        # Beside b, a column Difficulty of words or of levels 1 to 3 is an attribute.
        rivals = [one for one in columns if column_key(table.titles[one]) == role or table.has_fractions(one)]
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
            if column not in row_names and table.may_be_id(column):
                _ask(table, [column], f"has no item column, but '{table.titles[column]}' may be the item ID", "item")
    if row_names and "0" in table.text[row_names[0]].categories and not table.only_counts_rows(row_names[0]):
        table.problems.add(
            table.name,
            "has no item column, and its row names may be the IDs or only pandas's numbers of sorted rows. "
            "Give it a column called item.",
        )
    return next(iter(row_names), None)


def _states_scaling(table: Columns, column: str, scaling: float) -> bool:
    """Whether a column says that D is 1.7. That is a fault unless the user has said so too."""
    title, labels = table.titles[column], table.text[column].categories
    if (
        not re.fullmatch(_SCALING_NAMES, column_key(title))
        or not labels.str.fullmatch(r"1[.,]7(0\d*)?|(?i:normal.*)").all()
    ):
        return False
    if round(scaling, 1) != _NORMAL_METRIC:
        advice = f"Say {option('scaling', _NORMAL_METRIC)}, or else {option('pool_attributes', [title])}."
        table.problems.add(table.name, f"the column '{title}' is {labels[0]}, but D is {scaling:g}. {advice}")
    return True


def _suggested_by_name(table: Columns, column: str, roles: dict[str, str]) -> str | None:
    """The parameter that a word of the column's name suggests, unless the pool has that one for sure."""
    title, values = table.titles[column], table.numbers_in(column)[0]
    words = re.findall(r"[a-z]+", re.sub(r"\(.*\)|(?<=[a-z])(?=[A-Z])", " ", title).casefold())
    if any(re.fullmatch(_OF_AN_ERROR, word) for word in words):
        return None
    if re.fullmatch(r"a[2-9]", column_key(title)) and np.nan_to_num(values).any():
        return "a"  # mirt's slope on a second trait
    for role, pattern in _SUGGESTS.items():
        if any(re.fullmatch(pattern, word) for word in words):
            is_sure = role in roles and (
                column_key(table.titles[roles[role]]) == role or table.has_fractions(roles[role])
            )
            is_a_count = not table.has_fractions(column) and not table.numbers_in(column)[1].any()
            if not is_sure and not (is_a_count and (role in roles or role not in ("a", "b"))):
                return role
    return None


def _suggested_by_values(table: Columns, column: str, roles: dict[str, str]) -> str | None:
    """The parameter that the pool lacks and that the column's values are typical of."""
    key, values = column_key(table.titles[column]), table.numbers_in(column)[0]
    if not table.has_fractions(column) or re.search(_STATISTICS, key) or re.match(f"({_OF_AN_ERROR})[abc]$", key):
        return None
    if re.fullmatch(r"\D+\d", key):
        return "b1"
    present = {*roles, *(["a", "c", "upper"] if "par1" in roles else []), *(["upper"] if "d" in roles else [])}
    low, high = np.nanquantile(values, [0.1, 0.9], method="nearest")
    fitting = [
        role for role, (least, most) in _TYPICAL_VALUES.items() if role not in present and least <= low and high <= most
    ]
    return fitting[-1] if fitting else None


def assign_roles(table: Columns, layout: PoolFormat, log_title: str | None) -> tuple[dict[str, str], list[str]]:
    """The column of each role, and the columns that are attributes. Raises InputError for any in doubt."""
    keys = {column: column_key(title) for column, title in table.titles.items()}
    for title in [*layout.pool_columns.values(), *layout.pool_attributes]:
        if column_key(title) not in keys.values():
            raise InputError(f"{table.name}: has no column '{title}'. It has {listed(table.titles.values(), 30)}.")
    mapped, declared = mapped_roles(layout), set(map(column_key, layout.pool_attributes))
    declared |= set(map(column_key, statistics_among(list(table.titles.values()))))
    roles = {mapped[key]: column for column, key in keys.items() if key in mapped}

    def still_open() -> list[str]:
        return [column for column, key in keys.items() if column not in roles.values() and key not in declared]

    declared |= {keys[column] for column in still_open() if _states_scaling(table, column, layout.scaling)}
    roles |= _parameter_columns(table, still_open(), roles)
    if "item" not in roles and (column := _id_column(table, still_open(), log_title)):
        roles["item"] = column
    for column in still_open():
        if _holds_numbers(table, column) and usual_role(table.titles[column]) not in mapped.values():
            role = _suggested_by_name(table, column, roles) or _suggested_by_values(table, column, roles)
            if role:
                _ask(table, [column], f"the column '{table.titles[column]}' may be an item parameter", role)
    table.problems.raise_if_any()
    return roles, [column for column, key in keys.items() if column not in roles.values() and key]
