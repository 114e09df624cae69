"""Item selection rules, one a file.

A rule's module defines a named tuple of whatever it precomputes, `prepare(pool, rules, scale)`, which
builds that, and a compiled `rank(rule, test, theta, best)`, which offers eligible items to `best`.
If it offers none, the test ends.
"""

RULES = {
    "weighted-penalty": "catdif.cat.selection.weighted_penalty",
    "max-information": "catdif.cat.selection.max_information",
    "mepv": "catdif.cat.selection.mepv",
    "fixed-form": "catdif.cat.selection.fixed_form",
    "multistage": "catdif.cat.selection.multistage",
}
ASSEMBLED = ("fixed-form", "multistage")  # the rules whose forms are made beforehand, and not item by item
BALANCES_CONTENT = ("weighted-penalty",)  # the rules that keep a blueprint
