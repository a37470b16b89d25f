"""Other tools' files, in the shapes that their source writes."""

import csv
import json


def save(folder, name, content):
    (folder / name).write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return folder / name


def table(frame, *columns):
    return frame[list(columns)].astype(object).fillna("").to_numpy().tolist()


def graded(kind, passed, score=None, reason="As it is.", rendered=None, **assertion):
    """One promptfoo assertion's grade."""
    grade = {"pass": passed, "score": int(passed) if score is None else score, "reason": reason}
    metadata = {"metadata": {"renderedAssertionValue": rendered}} if rendered else {}
    return grade | {"assertion": {"type": kind, **assertion}} | metadata


def graded_set(passed, *parts, **assertion):
    """An assert-set's grade, which names no assertion. ``declared`` is for ``result``, which removes it."""
    declared = {"type": "assert-set", "assert": [part["assertion"] for part in parts], **assertion}
    return {"pass": passed, "score": 0.5, "reason": "Some", "componentResults": flattened(parts), "declared": declared}


def flattened(grades):
    """promptfoo lists each grade's parts again after it, and gives its assertion to those with none."""
    return [
        one
        for grade in grades
        for one in (
            grade,
            *({"assertion": grade.get("assertion")} | part for part in grade.get("componentResults", ())),
        )
    ]


def result(number, *grades, prompt="Well?", output="Yes.", **case):
    declared = [grade.pop("declared", None) or grade["assertion"] for grade in grades]
    return {
        "testIdx": number,
        "prompt": {"raw": prompt if isinstance(prompt, str) else json.dumps(prompt)},
        "response": {"output": output},
        "testCase": {"vars": {"n": number}, "assert": declared, **case},
        "gradingResult": {"pass": True, "assertion": None, "componentResults": flattened(grades)},
    }


def evaluation(*results, **more):
    return {"results": {"version": 3, "results": list(results)}, **more}


def log_of(*samples, **run):
    """An Inspect AI log with no events."""
    plain = {"input": "Well?", "output": {"completion": "Yes."}, "scores": {"qa": {"value": "C"}}}
    samples = [{"id": number, **plain, **sample} for number, sample in enumerate(samples)]
    return {"status": "success", "eval": {"task": "t", "model": "m", **run}, "samples": samples}


def annotated(number, value, kind="choices", by=3, **data):
    """A Label Studio task with one annotation, in the field ``stars``."""
    mark = {"type": kind, "from_name": "stars", "value": {kind: value}}
    annotation = {"id": 100 + number, "completed_by": by, "result": [mark]}
    return {"id": number, "data": {"prompt": f"Q{number}?", "response": "Yes.", **data}, "annotations": [annotation]}


def export(folder, form, tasks):
    """Save tasks as Label Studio's JSON, JSON-MIN or CSV, or as the CSV that older versions wrote."""
    if form == "json":
        return save(folder, "export.json", tasks)
    rows = []
    for task in tasks:
        for one in task["annotations"]:
            row = task["data"] | {"id": task["id"], "annotator": one["completed_by"], "annotation_id": one["id"]}
            for mark in one["result"]:
                choices = mark["value"].get("choices", ())
                bare = choices[0] if len(choices) == 1 else mark["value"]
                row[mark["from_name"]] = bare if choices else [mark["value"]]
            rows.append(row)
    if form == "json-min":
        return save(folder, "export.json", rows)
    text = repr if form == "old-csv" else json.dumps
    with (folder / "export.csv").open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({key: None for row in rows for key in row}), quoting=csv.QUOTE_NONNUMERIC)
        writer.writeheader()
        writer.writerows({k: text(v) if isinstance(v, dict | list) else v for k, v in row.items()} for row in rows)
    return folder / "export.csv"


def run_files(folder, item=None, row=None):
    """A Protocol STAMP run of two items. The second has these keys in the bank and in its pilot row."""
    bank = [{"item_id": name, "holdout": False, "messages": [{"role": "user", "content": name}]} for name in "ab"]
    pilot = [{"item_id": name, "draw": 0, "text": "Yes.", "verdict": "PASS"} for name in "ab"]
    (folder / "run").mkdir()
    for name, (first, second), more in (("bank_v1", bank, item), ("pilot_x_A", pilot, row)):
        save(folder / "run", f"{name}.jsonl", f"{json.dumps(first)}\n{json.dumps(second | (more or {}))}\n")
    return folder / "run"
