"""Response strings, such as 0110: a character an item, in a column or in a fixed-width file as Winsteps reads."""

import itertools
import re
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from catdif.data.limits import MAX_ITEMS
from catdif.data.pool import Pool
from catdif.errors import InputError, option
from catdif.io.problems import Problems
from catdif.io.settings import ResponseFormat
from catdif.io.tables.columns import as_text
from catdif.io.tables.opening import Source, text_path
from catdif.io.tables.sheet import BATCH_ROWS, Batches, Sheet, numbered_columns
from catdif.io.tables.text import text_lines

ITEM = "item:"  # before the name of a matrix's item column
_WIDEST_LINE = 10 * MAX_ITEMS


def _span(name: str, text: str) -> tuple[int, int]:
    """The start and stop, from 0, of characters given as 7 or 9-48."""
    match = re.fullmatch(r"(\d+)(?:-(\d+))?", text.strip())
    first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
    if not 1 <= first <= last <= _WIDEST_LINE:
        raise InputError(f"{option('fixed_width')}: {name} is '{text}', not characters such as 7 or 9-48.")
    return first - 1, last


def fixed_width_sheet(source: Source, layout: ResponseFormat) -> Sheet:
    """A text file with no header, cut into the columns that `layout.fixed_width` names."""
    path = text_path(source)
    if path is None:
        raise InputError(f"{option('fixed_width')} is for a text file.")
    spans = {name: _span(name, text) for name, text in layout.fixed_width.items()}
    for (earlier, (_, stop)), (later, (start, _)) in itertools.pairwise(
        sorted(spans.items(), key=lambda pair: pair[1])
    ):
        if start < stop:
            raise InputError(f"{option('fixed_width')}: {earlier} and {later} overlap.")
    width = max(stop for _, stop in spans.values())

    def batches() -> Batches:
        lines, n_read = text_lines(path, layout.encoding), 0
        while batch := [line.rstrip() for line in itertools.islice(lines, BATCH_ROWS)]:
            rows = np.arange(n_read + 1, n_read + 1 + len(batch), dtype=np.int32)
            for row, line in zip(rows, batch, strict=True):
                if len(line) > width:
                    raise InputError(
                        f"{path}, row {row}: goes on past character {width}, where {option('fixed_width')} ends. "
                        f"If the rest is not needed, name it too, as in rest={width + 1}-{len(line)}."
                    )
            padded = pc.utf8_rpad(pa.array(batch), width)
            yield rows, [pc.utf8_slice_codeunits(padded, start, stop) for start, stop in spans.values()]
            n_read += len(batch)

    return Sheet(str(path), list(spans), batches())


def with_strings_split(
    sheet: Sheet, names: list[str | None], pool: Pool | None, problems: Problems
) -> tuple[Sheet, list[str | None]]:
    """The sheet and our names for its columns, with a column for each character in place of `responses`.

    The items are the pool's in order, or else 1, 2, ... A string of another length is a fault, since
    a lost leading zero or blank would move every response after it.
    """
    place = names.index("responses")
    first = list(itertools.islice(sheet.batches, 1))
    lengths = [len(text) for _, cells in first for text in as_text(cells[place]).to_pylist() if text.strip()]
    length = len(pool) if pool is not None else max(lengths, default=0)
    expected = f"the pool has {length} items" if pool is not None else f"others have {length}"

    def batches() -> Batches:
        for rows, cells in itertools.chain(first, sheet.batches):
            strings = as_text(cells[place])
            strings = pc.if_else(pc.equal(pc.utf8_length(strings), length), strings, pc.utf8_trim_whitespace(strings))
            found = np.asarray(pc.utf8_length(strings))
            problems.add_rows(
                sheet.name,
                rows,
                (found != length) & (found > 0),
                lambda at, found=found: f"the response string has {found[at]} characters, and {expected}",  # type: ignore[misc]
                "Save the strings as text, so that leading zeros and blanks are kept.",
            )
            characters = [pc.utf8_slice_codeunits(strings, index, index + 1) for index in range(length)]
            yield rows, [*cells[:place], *characters, *cells[place + 1 :]]

    items = numbered_columns(length) if pool is None else list(pool.names)
    header = [*sheet.header[:place], *items, *sheet.header[place + 1 :]]
    split = replace(sheet, header=header, batches=batches(), has_header=True)
    return split, [*names[:place], *(ITEM + name for name in items), *names[place + 1 :]]
