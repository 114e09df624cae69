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
from catdif.io.output import atomic, write_csv, write_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LATEX = {"θK": r"$\theta_K$", "θs": r"$\theta_s$", "τ0²": r"$\tau_0^2$", "τ1²": r"$\tau_1^2$", "τ10": r"$\tau_{10}$"}
_LATEX |= {"R²": "$R^2$", "·": r"$\cdot$", "θ": r"$\theta$", "±": r"$\pm$"}


@dataclass
class Table:
    name: str
    data: pd.DataFrame  # the CSV file
    layout: pd.DataFrame | None = None  # for reading, if that differs
    folded: bool = False  # long, so closed on the page until asked for


def caption(name: str) -> tuple[str, str]:
    """The title and the text, from the file that `snakemake --report` reads too."""
    title, _, text = (PIPELINE / "workflow" / "report" / f"{name}.rst").read_text(encoding="utf-8").partition("\n\n")
    return title.strip("*"), " ".join(text.split())


def shown(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{round(value, 3) + 0.0:.3f}" if isinstance(value, float) else str(value)


def _publish_table(table: Table, folder: Path, source: str) -> dict[str, Any]:
    title, text = caption(table.name)
    layout = table.data if table.layout is None else table.layout
    header = [str(name).replace("_", " ") for name in layout.columns]
    rows = [[shown(value) for value in row] for row in layout.itertuples(index=False)]
    write_csv(table.data, folder / f"{table.name}.csv")

    escaped = [[re.sub(r"([\\|*_<>\[\]`])", r"\\\1", cell) for cell in row] for row in rows]
    markdown = tabulate(escaped, header, "pipe", disable_numparse=True)
    write_text(f"**{title}**\n\n{markdown}\n\n{text} {source}\n", folder / f"{table.name}.md")
    latex = tabulate(rows, header, "latex_booktabs", disable_numparse=True)
    for symbol, command in _LATEX.items():
        latex = latex.replace(symbol, command)
    write_text(f"% {title}\n% {' '.join(source.split())}\n{latex}\n", folder / f"{table.name}.tex")
    return {"name": table.name, "title": title, "text": text, "header": header, "rows": rows, "folded": table.folded}


def _publish_figure(name: str, figure: "Figure", folder: Path, source: str) -> dict[str, Any]:
    figure.supxlabel(source, x=0.99, ha="right", fontsize=6, color="0.4")
    for suffix, undated in [("png", {}), ("pdf", {"CreationDate": None})]:
        with atomic(folder / f"{name}.{suffix}") as partial:
            figure.savefig(partial, metadata=undated)
        figure.set_layout_engine("none")  # the layout is slow, and the second file can reuse it
    title, text = caption(name)
    return {
        "name": name,
        "title": title,
        "text": text,
        "png": base64.b64encode((folder / f"{name}.png").read_bytes()).decode(),
    }


def publish(
    folder: Path,
    heading: str,
    source: str,
    findings: Iterable[str] = (),
    tables: Iterable[Table] = (),
    figures: Iterable[tuple[str, "Figure"]] = (),
) -> dict[str, Any]:
    """Write folder/tables and folder/figures. `source` says what data they come from."""
    return {
        "heading": heading,
        "source": source,
        "findings": list(findings),
        "tables": [_publish_table(table, folder / "tables", source) for table in tables],
        "figures": [_publish_figure(name, figure, folder / "figures", source) for name, figure in figures],
    }


def save_part(part: dict[str, Any], path: Path) -> None:
    write_text(json.dumps(part), path)
