"""Finds installed fonts for the characters that a figure's own font lacks, such as Chinese or Arabic labels."""

import sys
from contextlib import suppress
from functools import cache

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.text import Text


@cache
def _characters_of(path: str) -> frozenset[str]:
    with suppress(OSError, RuntimeError):  # a font that FreeType cannot open
        font = font_manager.get_font(path)
        if font.scalable and font.style_name.lower() in ("regular", "book", "normal", "medium", "roman"):
            return frozenset(map(chr, font.get_charmap()))
    return frozenset()


@cache
def _families_for(characters: frozenset[str]) -> list[str]:
    families, lacking = [], set(characters)
    for path in sorted(font_manager.findSystemFonts()):
        if lacking and lacking & _characters_of(path):
            font_manager.fontManager.addfont(path)  # it may be newer than Matplotlib's list
            families.append(font_manager.get_font(path).family_name)
            lacking -= _characters_of(path)
    if lacking:
        print(f"Note: no installed font has {' '.join(sorted(lacking)[:10])}, so figures show boxes.", file=sys.stderr)
    return families


def cover_labels(figure: Figure) -> None:
    """Give each label that its font cannot draw the fonts that can."""
    for axes in figure.axes:
        axes.get_xticklabels(), axes.get_yticklabels()  # asking fills in their text
    for text in figure.findobj(Text):
        if not text.get_text().isascii():
            own_font = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
            lacking = frozenset(
                one for one in text.get_text() if not one.isspace() and not own_font.get_char_index(ord(one))
            )
            if lacking:
                text.set_fontfamily([*text.get_fontfamily(), *_families_for(lacking)])
