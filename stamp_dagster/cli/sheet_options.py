"""The options that say how to read a sheet, which several commands share."""

from typing import Annotated

import typer

from stamp_dagster.core.errors import InputError, quote

Several = list[str] | None

Item = Annotated[
    str | None, typer.Option(metavar="COLUMN", help="Which question a row answers. Default: item_id or question.")
]
Seated = Annotated[
    Several, typer.Option(metavar="COLUMN", help="Each judge already in use. The weakest sets the bar for agreement.")
]
PassWord = Annotated[Several, typer.Option(metavar="WORD", help="Another word for PASS, such as 1.")]
FailWord = Annotated[Several, typer.Option(metavar="WORD", help="Another word for FAIL, such as 0.")]
UnusableWord = Annotated[Several, typer.Option(metavar="WORD", help="A word for no verdict, such as ERROR.")]
PassIf = Annotated[
    Several, typer.Option(metavar="RULE", help="Which scores pass: '>=0.5' for the judges, or 'NAME<3' for one column.")
]
Column = Annotated[Several, typer.Option(metavar="NAME=HEADER", help="Your header for a column: answer=Output.")]
SheetName = Annotated[str | None, typer.Option(metavar="NAME", help="The workbook's sheet.")]
ExactItemIds = Annotated[
    bool, typer.Option("--exact-item-ids", help="Item ids that look alike, such as q1 and Q1, are different items.")
]


ScaleName = Annotated[
    str | None, typer.Option("--scale", metavar="SCALE", help="pass-fail (the default), score, choice or pair.")
]
Low = Annotated[float | None, typer.Option(metavar="NUMBER", help="The worst score.")]
High = Annotated[float | None, typer.Option(metavar="NUMBER", help="The best score.")]
Option = Annotated[Several, typer.Option(metavar="WORD", help="One of the choice's options. Give each.")]
Criterion = Annotated[
    Several, typer.Option(metavar="NAME", help="Each criterion that headers or scorers' names start or end with.")
]


def own_columns(pairs: Several) -> dict[str, str]:
    return by_name(pairs, "--column", "NAME=HEADER, such as answer=Output")


def by_name(pairs: Several, option: str, form: str) -> dict[str, str]:
    values: dict[str, str] = {}
    for pair in pairs or ():
        name, equals, value = map(str.strip, pair.partition("="))
        if not (name and equals and value) or values.setdefault(name, value) != value:
            raise InputError(f"{option} {quote(pair)}: write {form}, once for each name.")
    return values
