"""Users' text, made short enough and safe enough to show."""

import unicodedata


def shortened(text: str, most: int, ending: str = "...", *, keep: int | None = None) -> str:
    """A text of more than ``most`` characters keeps that many, or else ``keep``, before the ending."""
    return text if len(text) <= most else text[: keep or most] + ending


def visible(text: str, *, variation_selectors: bool = False) -> str:
    """Escape all that prints as nothing. It may be the evidence, and what reverses text would reverse the page's."""

    def is_hidden(char: str) -> bool:
        return not char.isprintable() or (variation_selectors and "VARIATION" in unicodedata.name(char, ""))

    return "".join(ascii(char)[1:-1] if is_hidden(char) else char for char in text)
