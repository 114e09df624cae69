"""The post-hoc study's tables, figures and page, for the workflow and for the command alike."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from catdif.io.atomic import write_text
from catdif.posthoc import tables as posthoc_tables
from catdif.posthoc.analysis import CONTROL, DIF_FREE, TRUTH, Posthoc
from catdif.posthoc.figures import posthoc_figures
from catdif.posthoc.settings import FIGURES, TABLES
from catdif.report.files import files_of
from catdif.report.html import parts_page
from catdif.report.parts import Table, publish

HEADING = "What DIF does to adaptive test scores"
_CLAIMS = {
    (DIF_FREE, DIF_FREE): (
        "Removing the flagged items, judged as in the paper against abilities from the items that remain,"
    ),
    (CONTROL, CONTROL): "The control, removing as many clean items and judged in the same way,",
    (DIF_FREE, TRUTH): "Judged against the true abilities, removing the flagged items",
    (CONTROL, TRUTH): "Judged against the true abilities, the control",
}


def _beside_paper(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    def ours(row: Any) -> float:
        table = tables[row.table]
        rows = table[table.iloc[:, 0] == row.row]
        return (rows[rows["group"] == row.group] if "group" in rows else rows)[row.measure].iloc[0]

    # From the text of Kim, Choi and Seo (2025), doi:10.3352/jeehp.2025.22.31.
    paper = pd.read_csv(Path(__file__).with_name("published.csv"))
    paper.insert(4, "ours", [float(ours(row)) for row in paper.itertuples()])
    return paper.assign(table=paper["table"].str.replace("posthoc_table", "Table "))


def posthoc_findings(study: Posthoc, changes: pd.DataFrame) -> Iterator[str]:
    """The result in words. `changes` is the table of differences."""
    yield from study.notes
    flagged = study.items[study.items["flagged"]]
    against = f"; {(flagged['estimate'] < 0).sum()} of them work against the focal group"
    count = f"{len(flagged)} of {len(study.items)} items"
    chosen = f"{study.origin.method} flags {count} at {study.settings.alpha:g}"
    if study.settings.drop:
        chosen = f"The list given drops {count}, which count as flagged below"
    yield f"{chosen}{against if study.items['estimate'].notna().any() else ''}."
    rows = changes.set_index(["condition", "judged_against", "group", "measure"])

    def change(*key: str, digits: int = 3) -> str:
        row = rows.loc[key]
        return (
            f"from {row['all_items']:.{digits}f} to {row['value']:.{digits}f} "
            f"({row['difference']:+.{digits}f}, 95% interval {row['lower']:+.{digits}f} to "
            f"{row['upper']:+.{digits}f})"
        )

    for pair, claim in _CLAIMS.items():
        if (*pair, "everyone", "rmse") in rows.index:
            yield f"{claim} takes the RMSE {change(*pair, 'everyone', 'rmse')}."
    standard = TRUTH if TRUTH in study.fixed_form else DIF_FREE
    gap = rows.loc[(DIF_FREE, standard, "focal", "bias")] - rows.loc[(DIF_FREE, standard, "reference", "bias")]
    yield (
        "The focal group's bias less the reference group's, against the "
        f"{'true' if standard == TRUTH else 'reference'} abilities, is "
        f"{gap['all_items']:+.3f} with all items and {gap['value']:+.3f} without the flagged ones."
    )
    yield (
        "Without the flagged items, the mean test length goes "
        f"{change(DIF_FREE, DIF_FREE, 'everyone', 'length', digits=1)}."
    )


def posthoc_frames(study: Posthoc) -> dict[str, pd.DataFrame]:
    """Every table, by the name of its file."""
    frames = {
        "posthoc_table1": posthoc_tables.difficulties(study),
        "posthoc_table2": posthoc_tables.fixed_form_abilities(study),
        "posthoc_table3": posthoc_tables.accuracy_by_group(study),
        "posthoc_table4": posthoc_tables.accuracy_by_band(study),
        "posthoc_differences": posthoc_tables.differences(study, study.settings.resamples, study.settings.seed),
    }
    return frames | {"posthoc_published": _beside_paper(frames), "posthoc_items": study.items}


def posthoc_files(folder: Path) -> list[Path]:
    """What `publish_posthoc` writes."""
    return [folder / "report.html", *files_of(folder, "tables", TABLES), *files_of(folder, "figures", FIGURES)]


def posthoc_page(study: Posthoc, frames: dict[str, pd.DataFrame], folder: Path | None) -> tuple[str, dict[str, Any]]:
    """The page, and its part for a larger report. Given a folder, the tables and figures are written there too."""
    origin = study.origin
    part = publish(
        folder,
        HEADING,
        f"Data: {origin.data}. Reference group: {origin.reference}; focal: {origin.focal}.",
        posthoc_findings(study, frames["posthoc_differences"]),
        [Table(name, frame.assign(data=origin.data), frame, folded=len(frame) > 36) for name, frame in frames.items()],
        posthoc_figures(study.items, frames["posthoc_table4"], origin.reference, origin.focal),
    )
    settings = asdict(study.settings) | {"focal": origin.focal, "reference": origin.reference}
    provenance = {"Data": origin.data, **{name: str(value) for name, value in settings.items()}}
    return parts_page(HEADING, [part], provenance, read=origin.read), part


def publish_posthoc(study: Posthoc, frames: dict[str, pd.DataFrame], folder: Path) -> dict[str, Any]:
    """Write folder/tables, folder/figures and folder/report.html; return the part for a larger report."""
    page, part = posthoc_page(study, frames, folder)
    write_text(page, folder / "report.html")
    return part
