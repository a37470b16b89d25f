"""Finds which columns of a sheet are judges, and names each that might be one but is not scored."""

import re
from collections import Counter
from collections.abc import Collection

from stamp_dagster.core.errors import Problems, quote
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.table_options import TableOptions
from stamp_dagster.core.words import squash
from stamp_dagster.formats import cells
from stamp_dagster.formats.marks import is_mark
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.verdict_words import HOW_TO_MAP, VerdictWords

_SCORE_HEADER = re.compile("score|judge|grade|rating|verdict", re.IGNORECASE)
_MOST_GRADES = 5
_HOW = f"If it is a judge, name it with --judge, and map its words with {HOW_TO_MAP}."


def find_judges(
    sheet: Sheet, taken: Collection[str | None], reserved: Collection[str], options: TableOptions, problems: Problems
) -> list[str]:
    """The columns in which most filled cells are verdicts. A stray word in one is then an error."""
    known = VerdictWords(options)
    words = {word for word, meaning in known.meanings.items() if meaning}
    unusable = set(map(known.spelling, options.unusable_words))
    judges = []
    for header in (one for one in sheet.headers if one not in taken):
        filled = Counter[str]()
        as_typed = 0
        for text, n in Counter(sheet.cells[header].tolist()).items():
            text = text if len(text) <= 200 else f"{text[:100]} {text[-100:]}"
            if (word := known.spelling(text)) and word not in unusable:
                filled[word] += n
                as_typed += n * (cells.fold(text) in words)
        # Numbers such as 0.0 fill half of many a column that is no judge, so respelt verdicts must fill all of it.
        is_judge = bool(filled) and (2 * as_typed >= filled.total() or filled.keys() <= known.meanings.keys())
        is_judge = is_judge and not words.isdisjoint(filled)
        if squash(header) in map(squash, reserved):
            why = f"that name has another use. {_HOW}" if is_judge and not filled.keys() <= {"0", "1"} else ""
        elif is_judge:
            judges.append(header)
            continue
        else:
            why = "" if is_mark(header) else _why_not(header, filled, words, known.scale)
        if why:
            problems.warn(sheet.name, f"column {quote(header)} is not scored: {why}")
    return judges


def _why_not(header: str, filled: Counter[str], words: Collection[str], scale: Scale) -> str:
    """Why a column is not scored, and what to do. Nothing for one that is plainly text or ids."""
    if not filled:
        return "it has no verdict. If it is a judge, fill it in; if it holds formulas, calculate them and save."
    if any(cells.is_spreadsheet_error(word) or word.startswith("=") for word in filled):
        return "it holds errors, or formulas that were never calculated. If it is a judge, calculate them and save."
    numbers = {word for word in filled if cells.is_number(word)}
    if numbers and all(map(cells.is_placeholder, filled.keys() - numbers)) and not numbers <= {"0", "1"}:
        is_count = len(numbers) == filled.total() and all(map(str.isdigit, numbers))
        if is_count and not _SCORE_HEADER.search(header):
            return ""
        return f"it holds numbers. If it is a judge, add --pass-if {quote(f'{header}>=0.5')}."
    mentions = sum(n for word, n in filled.items() if scale.words.keys() & re.findall("[a-z]+", word))
    few_words = len(filled) <= min(_MOST_GRADES, filled.total() // 2) or all(map(cells.is_yes_or_no, filled))
    if few_words or 2 * mentions >= filled.total() or _SCORE_HEADER.search(header) or filled.keys() & set(words):
        return f"it is not mostly {' and '.join(scale.values)}. {_HOW}"
    return ""
