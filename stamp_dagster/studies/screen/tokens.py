"""Cuts text into words and punctuation, and undoes the disguises that a single word can wear."""
# ruff: noqa: RUF001

import re
import unicodedata

STOP = "."
LINE = "\n"
COLON = ":"
COMMA = ","
BREAK = ";"

INVISIBLE = "\u00ad\u034f\u180e\u200b-\u200f\u2060-\u2064\ufeff"
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[{_MARKS}{INVISIBLE}])"

# Before Python 3.11.5, a possessive group, (?:...)++, silently matches wrongly. The screen uses (?>...) instead.
TOKEN = re.compile(
    r"(?> (?![A-Z])|)([A-Za-z]++(?=[ ,.])"  # The usual case comes first, for speed.
    # A space before a capital is a break, since pasted text often follows an answer with no full stop.
    r"|(?<=[a-z0-9]) (?=[A-Z])|(?<=[a-z,]\n)(?=[a-z])"
    rf"|\d++\.\d++|(?>{_LETTER}+)(?:['’][A-Za-z]{{1,2}}\b)?|[{_UNSPACED}]"
    # A list's number goes with its line break, so that the item reads as a sentence.
    r"|[.!?。！？।؟]++|(?!(?<=[a-z,])\n[a-z])(?>(?:[\n\r\u2028]|\\n)+)(?: {0,8}\d\d?[.)](?= ))?"
    r"|[-=]>|[:=：→]++|[,，、،]|/[/*]|[/%+$]"
    r"|[()\[\]{}<>|#;—–（）【】]++|(?<= )-++(?= ))"
)

_PUNCTUATION = {
    **dict.fromkeys(".!?。！？।؟", STOP),
    **dict.fromkeys("\n\r\u2028\\", LINE),
    **dict.fromkeys(["->", *":=：→"], COLON),
    **dict.fromkeys(",，、،", COMMA),
    **dict.fromkeys(["", "//", "/*", *" ()[]{}<>|#;—–（）【】-"], BREAK),
}
_DROPPED = re.compile(f"[{INVISIBLE}\u0300-\u036f\u064b-\u065f'’]")
LOOKALIKES = str.maketrans("аеорсухіѕјԁһкмтвнοαεινρτυκ", "aeopcyxisjdhkmtbhoaeivptuk")
_DIGITS_FOR_LETTERS = [str.maketrans("013457", letters) for letters in ("oieast", "oleast")]


def plain(token: str) -> str:
    """A token in lower case, without accents, styling or invisible characters. Punctuation of one kind is one sign."""
    if sign := _PUNCTUATION.get(token) or _PUNCTUATION.get(token[:1]):
        return sign
    if token.isascii():
        return token.lower().replace("'", "")
    return _DROPPED.sub("", unicodedata.normalize("NFKD", token).casefold()).replace("ı", "i")


def spellings(word: str) -> list[str]:
    """What a plain word may stand for, if it mixes alphabets or has digits for letters."""
    if len(word) < 3 or not re.search("[a-z]", word):  # "A1" is not "AI".
        return [word]
    latin = word.translate(LOOKALIKES)
    return [*(latin.translate(table) for table in _DIGITS_FOR_LETTERS), word]
