"""A judge's own page in the report: the same for one that is seated and one that was stopped early."""

from collections.abc import Sequence
from typing import Any

from stamp_dagster.core.results import Entrant, Results
from stamp_dagster.report.blocks import Block, Folded, Gallery, Plot, ReportSection
from stamp_dagster.report.criteria import scale_in
from stamp_dagster.report.tables import Cell, Table
from stamp_dagster.studies.intake.report import sentences, trials
from stamp_dagster.studies.intake.report.listings import Listings
from stamp_dagster.studies.intake.report.plots import confusion_plot, reliability_plot
from stamp_dagster.studies.intake.report.tables import page_of, role_of, warning_tag

_OWN_WAYS = {
    "prompt": "Own prompt",
    "function": "Function",
    "tuned_from": "Tuned from",
    "fail_threshold": "Fails from a probability of",
}
_TERMS = {
    "unknown": "Unknown",
    "public-only": "Public items only",
    "private-ok": "May see held-out items",
}


def judge_page(results: Results, judge: Entrant, listings: Listings) -> ReportSection:
    disagreements = listings.disagreements(judge.name)
    blocks: list[Block | None] = [
        sentences.about_judge(results, judge),
        _against_the_labels(results, judge.name),
        trials.steps(results, judge),
        _reliability(results, judge.name),
        _confusion_table(results, judge.name),
        None if results.criterion_id else facts(results, judge),
        disagreements and Folded(disagreements),
    ]
    return page_with(results, judge, blocks)


def page_with(results: Results, judge: Entrant, blocks: Sequence[Block | None]) -> ReportSection:
    tags = [str(results.of(judge.name, "outcome").value), warning_tag(results, judge.name), role_of(judge)]
    return ReportSection(page_of(judge.name), judge.name, blocks, tags=[tag for tag in tags if tag])


def _against_the_labels(results: Results, judge: str) -> Gallery | None:
    if not ((confusion := results.figures.get(f"intake/{judge}/confusion")) and confusion.value):
        return None
    title = f"{judge} against the labels"
    caption = "A larger dot holds more draws. Those on the dashed line agree."
    return Gallery([Plot.of(f"verdicts-{judge}", title, confusion_plot(results, judge), caption, [confusion])])


def _confusion_table(results: Results, judge: str) -> Table | None:
    figure_id = f"intake/{judge}/confusion"
    scale = scale_in(results)
    if scale.is_numeric or not ((confusion := results.figures.get(figure_id)) and confusion.value):
        return None
    counts = {(label, verdict): n for label, verdict, n in confusion["cells"]}
    rows = [
        [label, *(Cell(f"{counts.get((label, one), 0):,}", figure_id) for one in scale.values)]
        for label in scale.values
    ]
    note = "A row for each label, and a column for each verdict."
    return Table.of(f"confusion-{judge}", f"{judge}: the confusion table", ["Label", *scale.values], rows, note)


def _reliability(results: Results, judge: str) -> Gallery | None:
    error = results.figures.get(f"intake/{judge}/calibration_error")
    if not (error and error.get("bins")):
        return None
    title = f"Do {judge}'s probabilities mean what they say?"
    caption = "Well-calibrated probabilities lie on the dashed line. A larger dot holds more draws."
    return Gallery([Plot.of(f"reliability-{judge}", title, reliability_plot(results, judge), caption, [error])])


def facts(results: Results, judge: Entrant) -> Table | None:
    if not (file := judge.file):
        return None
    context = file.get("context_tokens")
    weights = file.get("weights_published")
    hardware = " It runs on our own hardware." if file.get("own_hardware") else ""
    needs_no_price = "price" not in results.figures[f"file/{judge.name}/gaps"]["gaps"]
    filed = [
        ("Model", f"{judge.model} ({file['kind']})" if judge.model else file["kind"]),
        *((title, file[key]) for key, title in _OWN_WAYS.items() if key in file),
        ("Filed", file.get("filed")),
        ("Maker", file.get("maker")),
        ("Weights published", {True: "yes", False: "no"}.get(weights, weights)),  # type: ignore[arg-type]
        ("Licence", file.get("licence")),
        ("Context", f"{context:,} tokens" if isinstance(context, int) else context),
        ("Price", _price(file.get("price")) or ("None." if needs_no_price else None)),
        ("Data terms", (_terms(file.get("data_terms")) + hardware).strip()),
        ("Published findings", "\n".join(file.get("published", []))),
    ]
    rows = [(name, fact) for name, fact in filed if fact and fact != "unknown"]
    for gap, words in (("Unknown", ("unknown",)), ("Not given", (None, ""))):
        if names := [name.lower() for name, fact in filed if fact in words]:
            rows.append((gap, "; ".join(names)))
    return Table.of(f"file-{judge.name}", f"{judge.name}: its file", ["Fact", "As filed"], rows)


def _price(price: Any) -> Any:
    if not isinstance(price, dict):
        return price
    if "input" not in price:
        return f"${price['request']:g} a call"
    rates = [price[side] for side in ("input", "output")]
    given, made = ("unknown" if isinstance(rate, str) or rate < 0 else f"${rate:g}" for rate in rates)
    return f"{given} in and {made} out, for a million tokens" + (
        f", and ${price['request']:g} a call" if price.get("request") else ""
    )


def _terms(terms: dict[str, str] | None) -> str:
    if not terms:
        return ""
    checked = f", checked {terms['checked']}" if "checked" in terms else ""
    quote, source = (
        "" if terms.get(key, "").casefold() == "unknown" else terms.get(key) for key in ("quote", "source")
    )
    return f"{_TERMS[terms['status']]}{checked}." + f" “{quote}”" * bool(quote) + f" Source: {source}" * bool(source)
