"""Fonts for names in any script."""

from matplotlib import font_manager

_DEFAULT = "DejaVu Sans"  # comes with Matplotlib


def fonts_for(text: str) -> tuple[list[str], set[str]]:
    """The installed families that it takes to draw this, and the characters that none has."""
    families, lacking = [_DEFAULT], _lacking(_DEFAULT, set(text))
    for family in _installed():
        if lacking and (left := _lacking(family, lacking)) != lacking:
            families, lacking = [*families, family], left
    return families, lacking


def needs_other_font(text: str) -> bool:
    return bool(_lacking(_DEFAULT, set(text) - {"\n"}))


def _installed() -> list[str]:
    """Without the one that has a placeholder for every character."""
    upright = {
        font.name
        for font in font_manager.fontManager.ttflist
        if (font.style, font.weight) == ("normal", 400) and "Last Resort" not in font.name
    }
    return sorted(upright, key=lambda name: ("Sans" not in name, name))


def _lacking(family: str, characters: set[str]) -> set[str]:
    path = font_manager.findfont(font_manager.FontProperties(family=[family]))
    font = font_manager.get_font(path)
    return {c for c in characters if not font.get_char_index(ord(c))}
