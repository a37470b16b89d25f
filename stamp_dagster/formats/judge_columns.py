"""Finds which columns of a sheet are judges, and names each that might be one but is not scored."""

import re
from collections import Counter
from collections.abc import Collection

from stamp_dagster.core.errors import Problems, quote
from stamp_dagster.core.scale import Scale
from stamp_dagster.core.words import fold, squash
from stamp_dagster.formats import cells
from stamp_dagster.formats.marks import is_mark
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.verdict_words import HOW_TO_MAP, VerdictWords, grading

_SCORE_HEADER = re.compile("score|judge|grade|rating|verdict", re.IGNORECASE)
_MOST_GRADES = 5
_HOW = f"If it is a judge, name it with --judge, and map its words with {HOW_TO_MAP}."


def find_judges(
    sheet: Sheet, taken: Collection[str | None], reserved: Collection[str], known: VerdictWords, problems: Problems
) -> list[str]:
    """The columns in which most filled cells are verdicts. A stray word in one is then an error."""
    free = [one for one in sheet.headers if one not in taken]
    has_other_use = {one for one in free if squash(one) in map(squash, reserved)}
    if not known.scale.takes_thresholds:
        free = [one for one in free if one not in has_other_use and not is_mark(one)]
        return [one for one in free if _is_on_scale(sheet, one, known, problems)]
    words = {word for word, meaning in known.meanings.items() if meaning}
    judges = []
    for header in free:
        filled, is_judge = _count_words(sheet.cells[header].tolist(), known, words)
        if header in has_other_use:
            if is_judge and not filled.keys() <= {"0", "1"}:
                _warn_unscored(sheet, header, f"that name has another use. {_HOW}", problems)
        elif is_judge:
            judges.append(header)
        elif not is_mark(header) and (why := _why_not(header, filled, words, known.scale)):
            _warn_unscored(sheet, header, why, problems)
    return judges


def _warn_unscored(sheet: Sheet, header: str, why: str, problems: Problems) -> None:
    problems.warn(sheet.name, f"column {quote(header)} is not scored: {why}")


def _count_words(column: list[str], known: VerdictWords, verdicts: set[str]) -> tuple[Counter[str], bool]:
    """How often each word fills a cell, and whether enough of them are ``verdicts`` for it to be a judge's column."""
    filled = Counter[str]()
    as_typed = 0
    for text, n in Counter(column).items():
        text = text if len(text) <= 200 else f"{text[:100]} {text[-100:]}"
        if (word := known.spelling(text)) and word not in known.unusable:
            filled[word] += n
            if fold(text) in verdicts:
                as_typed += n
    # Numbers such as 0.0 fill half of many a column that is no judge, so respelt verdicts must fill all of it.
    is_enough = 2 * as_typed >= filled.total() or filled.keys() <= known.meanings.keys()
    return filled, is_enough and not verdicts.isdisjoint(filled)


def _is_on_scale(sheet: Sheet, header: str, words: VerdictWords, problems: Problems) -> bool:
    """Whether most of a column's filled cells are values on the scale. One that may be a judge is named."""
    read = Counter[bool]()
    for text, n in Counter(sheet.cells[header].tolist()).items():
        if (value := words.read(text.strip()[:200])) is not None:
            read["verdict" in grading(value)] += n
    if read[True] <= read[False] and (read[True] or not read or _SCORE_HEADER.search(header)):
        why = f"it is not mostly {words.scale.wording}. If it is a judge, name it with --judge."
        _warn_unscored(sheet, header, why, problems)
    return read[True] > read[False]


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
