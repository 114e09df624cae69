"""The one figure style: Okabe and Ito's colours, each with its own marker, at a journal's page width."""

import io
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from catdif.errors import InputError
from catdif.report.fonts import cover_labels

BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, GREY = "#E69F00", "#56B4E9", "#666666"
_COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, "#000000")
_MARKERS = "osD^vP"
_SYMBOLS = dict(zip(_MARKERS, "●■◆▲▼✚", strict=True))
_NO_DATE = {"pdf": {"CreationDate": None}, "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"])}
WIDTH = 7.0
_STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    "lines.markersize": 3.5,
    "savefig.dpi": 300,
    "pdf.fonttype": 42,
    "text.parse_math": False,  # a dollar sign in an item's name is text
}


class _Figure(Figure):
    """A notebook draws this without pyplot, and its labels may be in any script."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        cover_labels(self)
        super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        return image(self, "png", dpi=120)


@contextmanager
def styled(changes: Mapping[Any, Any] | None = None) -> Iterator[None]:
    """Within the block, figures have catdif's style with `changes`. Raises InputError for a change that is none."""
    with mpl.rc_context():
        try:
            mpl.rcParams.update({**_STYLE, **(changes or {})})
        except (KeyError, ValueError) as error:
            raise InputError(f"figure_style: {error.args[0]}") from None
        yield


def image(figure: Figure, kind: str, **options: Any) -> bytes:
    """The figure as "png", "pdf" or "svg", with no date in it."""
    with io.BytesIO() as file, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # cover_labels has said so, once
        figure.savefig(file, format=kind, metadata=_NO_DATE.get(kind, {}), **options)
        return file.getvalue()


def series(index: int) -> dict[str, Any]:
    """The colour and marker of a figure's series, counted from 0."""
    return {"color": _COLOURS[index % len(_COLOURS)], "marker": _MARKERS[index % len(_MARKERS)]}


def series_key(index: int) -> tuple[str, str]:
    """A series's colour, and its marker as a character, for a legend in a page's text."""
    look = series(index)
    return look["color"], _SYMBOLS[look["marker"]]


def fixed_panel(width: float, height: float) -> tuple[Figure, Any]:
    """A figure of one panel, in inches, with room for two axis labels. It is quick, and not for users' text."""
    figure = Figure(figsize=(width, height))
    left, bottom, spare = 0.5 / width, 0.42 / height, 0.03
    return figure, figure.add_axes((left, bottom, 1 - left - spare, 1 - bottom - spare))


def panels(rows: int, columns: int, height: float, **options: Any) -> tuple[Figure, np.ndarray]:
    """A figure and its axes as one flat array."""
    figure = _Figure(figsize=(WIDTH, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options).ravel()


def legend_above(figure: Figure, axes: Any) -> None:
    """One legend over the whole figure, from the series of `axes`."""
    handles, labels = axes.get_legend_handles_labels()
    figure.legend(handles, labels, loc="outside upper center", ncols=min(max(len(labels), 1), 7))
