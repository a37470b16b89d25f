"""Draws files with a marker in their held-out text, damaged as editors, exports and careless scripts do."""

import json
import random
import re
from typing import NamedTuple

SECRET = "zq7marker"
TEXTS = ("question", "answer", "context")
MISSPELT = ["Held Out", "heldOut", "holdout", "held_ot", "hled_out", "is_held_out", "withheld", "held-out ", "heldut"]
FLAGS = [("true", "false"), ("TRUE", "FALSE"), ("yes", "no"), ("1", "0"), ("true", "")]


class Damaged(NamedTuple):
    name: str
    text: str


def draws(rng, true, false):
    """Six to nine draws, with the columns in any order. An answer may hold commas and line breaks of its own."""
    columns = ["draw_id", "held_out", "answer"]
    columns += rng.sample(["item_id", "question", "context", "model", "category", "note"], rng.randint(1, 6))
    rng.shuffle(columns)
    n = rng.randint(6, 9)
    held_out = rng.sample(range(n), rng.randint(1, 3))
    rows = []
    for i in range(n):
        word = SECRET if i in held_out else "open"
        row = {name: f"{word} {name} {i} {word}" for name in TEXTS}
        row["answer"] += rng.choice(["", "", "", f", and {word} more {word}", f"\nthen {word} again {word}"])
        row |= {"draw_id": f"d{i}", "item_id": f"q{i}", "model": f"m{i % 2}", "category": "sums", "note": ""}
        row["held_out"] = true if i in held_out else false
        rows.append({name: row[name] for name in columns})
    return rows


def damaged(seed):
    rng = random.Random(seed)
    suffix = rng.choice(["csv", "csv", "tsv", "jsonl"])
    if suffix == "jsonl":
        return Damaged("draws.jsonl", _jsonl(rng, draws(rng, True, rng.choice([False, None]))))
    return Damaged(f"draws.{suffix}", _delimited(rng, draws(rng, *rng.choice(FLAGS)), "," if suffix == "csv" else "\t"))


def _delimited(rng, rows, separator):
    """Some pairs of faults make a file that is whole and means something else, so that no reader could tell.

    So a row that loses its flag, and the header, have one fault at most; and rows that a quote swallows are not joined.
    """
    header = list(rows[0])
    grid = [header, *([f'"{one}"' if separator in one or "\n" in one else one for one in row.values()] for row in rows)]
    secret = [at for at, row in enumerate(grid) if SECRET in "".join(row)]
    flag, ends, touched, spent = header.index("held_out"), ["\n"] * len(grid), set(), set()
    for _ in range(rng.randint(1, 4)):
        kind = rng.choice(["lose", "add", "slide", "separator", "break", "quote", "swallow", "join", "misspell"])
        at = 0 if kind == "misspell" else rng.choice(secret if rng.random() < 0.6 else range(len(grid)))
        row, cell = grid[at], rng.randrange(len(grid[at]))
        first = max(0, at - rng.randint(0, 2))
        span = range(first, min(len(grid), max(at + 1, first + 2))) if kind == "swallow" else [at]
        may_lose_flag = kind in ("lose", "slide") and (SECRET not in row[cell] if at in touched else cell == flag)
        if spent.intersection(span) or (may_lose_flag and (at in touched or kind == "slide")):
            continue
        match kind:
            case "lose":
                del row[cell]
            case "add":
                row.insert(cell, rng.choice(["", "extra"]))
            case "slide" if at:
                del row[cell]
                row.insert(rng.randrange(len(row) + 1), rng.choice(["", "extra"]))
            case "separator":
                row[cell] = row[cell].strip('"') + f"{separator} {SECRET} some more" * (at in secret)
            case "break":
                cut = rng.choice([0, len(row[cell]), *(space.start() for space in re.finditer(" ", row[cell]))])
                row[cell] = row[cell][:cut] + "\n" + row[cell][cut:]
            case "quote":
                row[cell] = rng.choice(['"' + row[cell], row[cell] + '"', row[cell].replace('"', "", 1)])
            case "swallow" if cell < min(len(grid[span[0]]), len(grid[span[-1]])):
                grid[span[0]][cell] = '"' + grid[span[0]][cell]
                grid[span[-1]][cell] += '"'
            case "join":
                ends[at] = rng.choice(["", separator])
            case "misspell":
                row[flag] = rng.choice(MISSPELT)
        touched.update(span)
        spent.update([at] * may_lose_flag, {0}.intersection(span))
    lines = [separator.join(row) for row in grid]
    ends = ["\n" if "".join(lines[: at + 1]).count('"') % 2 else end for at, end in enumerate(ends)]
    loses_header = rng.random() < 0.03
    return "".join(line + end for line, end in list(zip(lines, ends, strict=True))[loses_header:])


def _jsonl(rng, rows):
    explicit = any(row["held_out"] is False for row in rows)
    secret = [at for at, row in enumerate(rows) if row["held_out"]]
    records = [[(key, value) for key, value in row.items() if value is not None] for row in rows]
    edits = []
    for _ in range(rng.randint(1, 3)):
        at = rng.choice(secret if rng.random() < 0.7 else range(len(rows)))
        pairs, flag = records[at], bool(rows[at]["held_out"])
        rest = [pair for pair in pairs if pair[0] != "held_out"]
        mark = {rng.choice(["held_out", *MISSPELT]): rng.choice([flag, int(flag), str(flag)])}
        match rng.choice(["lose", "add", "nest", "nest", "misspell", "repeat", "text"]):
            case "lose":
                # Where only held-out records have the key, one that loses it is a public record.
                lost = rng.choice([key for key in rows[at] if explicit or key != "held_out"])
                records[at] = [pair for pair in pairs if pair[0] != lost]
            case "add":
                pairs.insert(rng.randrange(len(pairs)), ("extra", rng.choice(["", 3, {"a": [1]}])))
            case "nest":
                nested = rng.choice([mark, {"a": [mark]}, json.dumps(mark), repr(mark), {"split": "holdout" * flag}])
                records[at] = [*rest, (rng.choice(["metadata", "data", "extra"]), nested)]
            case "misspell":
                records[at] = [*rest, *mark.items()]
            case "repeat":
                pairs.append((rng.choice(pairs)[0], rng.choice([False, None, ""])))
            case "text":
                edits.append((at, rng.choice(['"', "\n", ",", ""])))
    lines = ["{" + ", ".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in pairs) + "}\n" for pairs in records]
    for at, typed in edits:
        cut = rng.randrange(len(lines[at]))
        lines[at] = lines[at][:cut] + typed + lines[at][cut + (not typed) :]
    return "".join(lines)
