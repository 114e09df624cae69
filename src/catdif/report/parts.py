"""A part of a report: findings, tables and figures, written as files and as JSON for the page to gather."""

import base64
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from tabulate import tabulate

from catdif._runtime.sources import PIPELINE
from catdif.io.atomic import atomic, write_text
from catdif.io.output import write_csv
from catdif.report.files import files_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LATEX = {"θK": r"$\theta_K$", "θs": r"$\theta_s$", "τ0²": r"$\tau_0^2$", "τ1²": r"$\tau_1^2$", "τ10": r"$\tau_{10}$"}
_LATEX |= {"R²": "$R^2$", "·": r"$\cdot$", "θ": r"$\theta$", "±": r"$\pm$"}


@dataclass
class Table:
    """A table to publish. Its name is that of its files and of its caption."""

    name: str
    data: pd.DataFrame  # the CSV file
    layout: pd.DataFrame | None = None  # for reading, if that differs
    folded: bool = False  # long, so closed on the page until asked for


def caption(name: str) -> tuple[str, str]:
    """The title and the text, from the file that `snakemake --report` reads too."""
    title, _, text = (PIPELINE / "workflow" / "report" / f"{name}.rst").read_text(encoding="utf-8").partition("\n\n")
    return title.strip("*"), " ".join(text.split())


def shown(value: Any) -> str:
    """A cell as a page shows it."""
    if pd.isna(value):
        return ""
    return f"{round(value, 3) + 0.0:.3f}" if isinstance(value, float) else str(value)


def _markdown_text(text: str) -> str:
    """On one line, with every character escaped that Markdown or its common extensions would act on."""
    return re.sub(r"([\\|*_<>\[\]`&~$^{}@]|:(?=//)|(?<=www)\.)", r"\\\1", " ".join(text.split()))


def _write_table(table: Table, shown_table: dict[str, Any], folder: Path, source: str) -> None:
    title, text, header, rows = (shown_table[key] for key in ("title", "text", "header", "rows"))
    csv_file, markdown_file, latex_file = files_of(folder, "tables", [table.name])
    write_csv(table.data, csv_file)
    escaped_header, *escaped = [list(map(_markdown_text, row)) for row in [header, *rows]]
    markdown = tabulate(escaped, escaped_header, "pipe", disable_numparse=True)
    write_text(f"**{title}**\n\n{markdown}\n\n{text} {_markdown_text(source)}\n", markdown_file)
    latex = tabulate(
        [[" ".join(cell.split()) for cell in row] for row in rows], header, "latex_booktabs", disable_numparse=True
    )
    for symbol, command in _LATEX.items():
        latex = latex.replace(symbol, command)
    write_text(f"% {title}\n% {' '.join(source.split())}\n{latex}\n", latex_file)


def _table_on_page(table: Table, folder: Path | None, source: str) -> dict[str, Any]:
    title, text = caption(table.name)
    layout = table.data if table.layout is None else table.layout
    header = [str(name).replace("_", " ") for name in layout.columns]
    rows = [[shown(value) for value in row] for row in layout.itertuples(index=False)]
    on_page = {"name": table.name, "title": title, "text": text, "header": header, "rows": rows, "folded": table.folded}
    if folder is not None:
        _write_table(table, on_page, folder, source)
    return on_page


def _figure_on_page(name: str, figure: "Figure", folder: Path | None, source: str) -> dict[str, Any]:
    from catdif.report.style import image  # here, so that a job that only makes tables need not load Matplotlib

    figure.supxlabel(source, x=0.99, ha="right", fontsize=6, color="0.4")
    png = image(figure, "png")
    if folder is not None:
        figure.set_layout_engine("none")  # the layout is slow, and the second file can reuse it
        for path, content in zip(files_of(folder, "figures", [name]), [png, image(figure, "pdf")], strict=True):
            with atomic(path) as partial:
                partial.write_bytes(content)
    title, text = caption(name)
    return {"name": name, "title": title, "text": text, "png": base64.b64encode(png).decode()}


def publish(
    folder: Path | None,
    heading: str,
    source: str,
    findings: Iterable[str] = (),
    tables: Iterable[Table] = (),
    figures: Iterable[tuple[str, "Figure"]] = (),
) -> dict[str, Any]:
    """A part for a page. Given a folder, its tables and figures are written there too. `source` names their data."""
    return {
        "heading": heading,
        "source": source,
        "findings": list(findings),
        "tables": [_table_on_page(table, folder, source) for table in tables],
        "figures": [_figure_on_page(name, figure, folder, source) for name, figure in figures],
    }


def save_part(part: dict[str, Any], path: Path) -> None:
    """Store what `publish` returned, for the rule that makes the page."""
    write_text(json.dumps(part), path)
