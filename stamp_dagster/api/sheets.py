"""``score``: step four on one sheet, with no workspace."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd
from pydantic import ValidationError

from stamp_dagster.api.arguments import Names, Values, as_mapping, several, texts
from stamp_dagster.api.frames import BOOLEANS, as_frame, as_sheet, as_table, boolean_verdicts, with_booleans_as
from stamp_dagster.api.functions import Function, name_of, refuse_bad_timeout, with_gradings
from stamp_dagster.api.messages import for_score, reworded_errors, warn_caller
from stamp_dagster.core.errors import InputError, quote
from stamp_dagster.core.plan import DEFAULT_SEED
from stamp_dagster.core.results import Results
from stamp_dagster.core.table_options import TableOptions, Threshold
from stamp_dagster.core.volume import Volume
from stamp_dagster.core.words import FAIL, PASS, squash
from stamp_dagster.formats.layout import Layout, layout_on_scale, table_options
from stamp_dagster.formats.long_scores import holds_long_scores
from stamp_dagster.formats.marks import is_mark
from stamp_dagster.formats.score_sheet import NEVER_JUDGES
from stamp_dagster.formats.sheets import Sheet
from stamp_dagster.formats.values import as_text
from stamp_dagster.studies.intake.bars import read_bars, refuse_idle_bars
from stamp_dagster.studies.intake.evidence import Evidence
from stamp_dagster.studies.intake.plan import Intake, IntakePlan, IntakeStudy
from stamp_dagster.studies.intake.results import gather_results
from stamp_dagster.studies.intake.shadow import shadow_figures
from stamp_dagster.studies.volume.sheet import sheet_as_volume

Judges = str | Function | Sequence[str | Function] | Mapping[str, Function]


def score(
    dataframe: pd.DataFrame,
    *,
    label: str | None = None,
    item: str | None = None,
    judges: Judges | None = None,
    seated: Names | None = None,
    pass_words: Values = (),
    fail_words: Values = (),
    unusable_words: Values = (),
    pass_if: Names = (),
    columns: Mapping[str, str] | None = None,
    exact_item_ids: bool = False,
    seed: int = DEFAULT_SEED,
    at_least: Mapping[str, float] | None = None,
    scale: str = "pass-fail",
    low: float | None = None,
    high: float | None = None,
    options: Values | None = None,
    criteria: Names = (),
    timeout_seconds: float = 120,
) -> pd.DataFrame:
    """Score each judge against the ``label`` column, as ``stamp score`` does a file. True is PASS.

    A judge is a column's name, or a function that takes a ``Case``. A function is called once for each row, with no
    cap and no journal. A dict of functions gives them other names.

    Returns a row for each figure, indexed by its id. Raises ``InputError`` for bad input, where a row's number
    is its position, from 0.
    """
    table = as_frame(dataframe, "score")
    _refuse_values(table, label=label, item=item, judges=judges, seated=seated)
    refuse_bad_timeout(timeout_seconds)
    names, functions = _split_judges(judges)
    with reworded_errors(for_score):
        reading = table_options(
            pass_words=texts(pass_words),
            fail_words=texts(fail_words),
            unusable_words=texts(unusable_words),
            pass_if=texts(pass_if),
            columns={as_text(name): header for name, header in as_mapping(columns, "columns").items()},
            exact_item_ids=exact_item_ids,
        )
        layout = Layout(texts(label), None if item is None else as_text(item), names, texts(seated))
        layout = layout_on_scale(
            layout, reading, texts(criteria), scale=scale, low=low, high=high, options=texts(options) or None
        )
        sheet, reading = _with_booleans(table, layout, reading)
        sha256 = hashlib.sha256(sheet.cells.to_csv(index=False).encode()).hexdigest()
        plan = plan_for_sheet(layout, seed, at_least)
        layout, of_columns = _beside_functions(layout, reading, list(functions))
        volume = sheet_as_volume(sheet, layout, of_columns, plan, sha256)
        results = score_volume(with_gradings(volume, functions, reading, timeout_seconds) if functions else volume)
    outcomes = {judge.name: results.of(judge.name, "outcome") for judge in results.judges}
    about_passes = [f"{name} passes. {one['warning']}" for name, one in outcomes.items() if one.get("warning")]
    warn_caller((*results.warnings, *about_passes), for_score)
    return as_table(results)


def _refuse_values(table: pd.DataFrame, **arguments: object) -> None:
    """Other libraries take ``frame["human"]`` where this one takes ``"human"``."""
    for argument, given in arguments.items():
        if isinstance(given, pd.Series) and len(given) == len(table) and not given.isin(table.columns).all():
            raise InputError(f"{argument} takes a column's name, and was given a column's values. Give the name.")


def _split_judges(judges: Judges | None) -> tuple[list[str], dict[str, Function]]:
    if isinstance(judges, Mapping):
        if not all(map(callable, judges.values())):
            raise InputError("judges: a dict takes a function for each name. Give the names of columns in a list.")
        return [], {as_text(name): function for name, function in judges.items()}
    given = several(judges)
    names = [as_text(one) for one in given if not callable(one)]
    functions: dict[str, Function] = {}
    for function in filter(callable, given):
        if functions.setdefault(name := name_of(function), function) is not function:
            raise InputError(f"judges: two functions are called {quote(name)}. Name them in a dict.")
    return names, functions


def _with_booleans(table: pd.DataFrame, layout: Layout, options: TableOptions) -> tuple[Sheet, TableOptions]:
    """With each column of booleans as verdicts, unless it has another use."""
    if not layout.scale.takes_thresholds or BOOLEANS.intersection(map(squash, options.unusable_words)):
        return as_sheet(table), options
    verdicts = boolean_verdicts(options.pass_words, options.fail_words)
    if holds_long_scores(as_sheet(table.head(0)), layout):
        words = {verdict: as_text(boolean) for boolean, verdict in verdicts.items()}
        more = {"pass_words": (*options.pass_words, words[PASS]), "fail_words": (*options.fail_words, words[FAIL])}
        by_digit = {"0", "1"}.intersection((*options.pass_words, *options.fail_words))
        return as_sheet(table), options if by_digit else options.model_copy(update=more)
    raters = set(map(squash, (*layout.labels, *layout.judges, *layout.seated)))
    other_uses = set(map(squash, (*NEVER_JUDGES, layout.item or "", *options.columns.given().values())))
    table = table.copy()
    for place, (header, column) in enumerate(table.items()):
        is_free = squash(str(header)) not in other_uses and not is_mark(str(header))
        if (is_free or squash(str(header)) in raters) and pd.api.types.infer_dtype(column) == "boolean":
            table.isetitem(place, with_booleans_as(verdicts, column).to_numpy())
    return as_sheet(table), options


def _beside_functions(layout: Layout, options: TableOptions, names: list[str]) -> tuple[Layout, TableOptions]:
    """A threshold that names a function is no column's."""
    rules = tuple(rule for rule in options.pass_if if squash(Threshold.parse(rule).name) not in map(squash, names))
    return replace(layout, functions=names), options.model_copy(update={"pass_if": rules})


def plan_for_sheet(layout: Layout, seed: int | None, at_least: Mapping[str, object] | None) -> IntakePlan:
    if len(set(layout.labels)) > 1:
        raise InputError(
            f"A sheet is scored against one column of labels, and was given {len(layout.labels)}. Name one. To use "
            "several labellers, make a volume with `stamp import`, which takes --label for each."
        )
    try:
        intake = Intake(at_least=read_bars({} if at_least is None else at_least))
        refuse_idle_bars(intake.at_least, [layout.scale])
    except ValueError as error:
        raise InputError(f"Your own bars, in --at-least: {error}") from error
    try:
        return IntakePlan(seed=DEFAULT_SEED if seed is None else seed).model_copy(update={"intake": intake})
    except ValidationError as error:
        raise InputError(f"The seed is {seed!r}. Give a whole number from 0 to {2**32 - 1}.") from error


def score_volume(volume: Volume[IntakeStudy]) -> Results:
    """Step four on a sheet's volume. ``stamp score`` and ``score`` both end here."""
    figures = shadow_figures(volume.study, Evidence(volume.draws, volume.labels, volume.gradings))
    return gather_results(volume.study, figures)
