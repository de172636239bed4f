"""Fonts for names in any script."""

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

_DEFAULT = "DejaVu Sans"  # comes with Matplotlib


def fonts_for(text: str) -> tuple[list[str], set[str]]:
    """The installed families that it takes to draw this, and the characters that none has."""
    families, lacking = [_DEFAULT], _lacking(_DEFAULT, set(text))
    upright = {
        font.name
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400) and "Last Resort" not in font.name
    }
    for family in sorted(upright, key=lambda name: ("Sans" not in name, name)):
        if lacking and (left := _lacking(family, lacking)) != lacking:
            families, lacking = [*families, family], left
    return families, lacking


def _lacking(family: str, characters: set[str]) -> set[str]:
    font = FT2Font(font_manager.findfont(font_manager.FontProperties(family=[family])))
    return {c for c in characters if not font.get_char_index(ord(c))}
