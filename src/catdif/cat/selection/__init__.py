"""Item selection rules, one a file.

A rule's module defines a named tuple of whatever it precomputes, `prepare(pool, rules)`, which
builds that, and a compiled `rank(rule, test, theta, best)`, which offers eligible items to `best`.
"""

RULES = {
    "weighted-penalty": "catdif.cat.selection.weighted_penalty",
    "max-information": "catdif.cat.selection.max_information",
    "mepv": "catdif.cat.selection.mepv",
}
BALANCES_CONTENT = ("weighted-penalty",)  # the rules that keep a blueprint
