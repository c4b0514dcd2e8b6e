"""Users' text on a terminal."""


def plain(text: object) -> str:
    """Names and transcripts may hold control characters, which a terminal would obey."""
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in str(text))
