"""Users' text, made safe to show."""


def printable(text: object) -> str:
    """The text on one line, with control and direction characters written as escapes."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in str(text))
