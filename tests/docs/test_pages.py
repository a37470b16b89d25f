"""What every page must get right, whether or not its commands are run."""

import re
import shlex
import tomllib

import pytest
import typer

from stamp_dagster.cli.app import WORK, app
from stamp_dagster.core.judge_file import JudgeFile
from stamp_dagster.core.money import WorkspaceBudget
from stamp_dagster.studies.attacks.plan import LinesFile
from tests.docs.guides import BLOCK, GUIDES
from tests.docs.reference import pages
from tests.support import ROOT, WholePlan

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WRITTEN = [page for page in PAGES if page.parent.name != "reference" and page.stem != "glossary"]
STAMP = typer.main.get_command(app)
TERMS = {
    "volume": r"volumes?",
    "draw": r"draws?(?! a round| another| the round| plots)",
    "pile": r"piles?",
    "tier-one": r"tier.one",
    "seat": r"seat(?:s|ed)?",
    "panel": r"panel",
    "step-four": r"step four",
    "the-0631-floor": r"0\.631",
    "ac1": r"AC1",
    "decision-model": r"decision models?",
    "jev": r"Jev",
    "laya": r"Laya",
    "held-out": r"held.out",
    "seal": r"seal(?:s|ed)?",
    "exploratory": r"exploratory",
    "unusable": r"unusable",
    "bundle": r"bundles?",
    "journal": r"journal",
    "reference-labeller": r"reference labeller",
    "protocol-stamp": r"Protocol STAMP",
}
"""By their anchors in the glossary."""


def each(paths):
    return pytest.mark.parametrize("path", paths, ids=lambda path: str(path.relative_to(ROOT)))


def anchors(path):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", path.read_text()), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_reference_is_what_the_code_says():
    assert {path.name: path.read_text() for path in (ROOT / "docs/reference").iterdir()} == pages(), "Run `make docs`."


def test_the_readme_lists_every_page_and_the_guides_have_the_headings_of_the_help():
    readme = (ROOT / "README.md").read_text()
    assert {ROOT / target for target in re.findall(r"\]\((docs/[^)#]*\.md)\)", readme)} == set(PAGES[1:])
    listed = re.findall(r"^\| \[(.*?)\]\((docs/guides/.*?)\)", readme, re.MULTILINE)
    assert [title for title, _ in listed] == list(WORK) and len(listed) == len(GUIDES) - 1
    assert all((ROOT / path).read_text().startswith(f"# {title}\n") for title, path in listed)


def test_every_environment_variable_of_ours_is_listed():
    """Those that begin STAMP_DAGSTER_ only pass between our own processes."""
    source = "".join(path.read_text() for path in (ROOT / "stamp_dagster").rglob("*.py"))
    listed = re.findall(r"^\| `(STAMP_\w+)`", (ROOT / "docs/operation.md").read_text(), re.MULTILINE)
    assert set(listed) == set(re.findall(r'"(STAMP_(?!DAGSTER_)\w+)"', source))


@each(PAGES)
def test_links_lead_to_files_and_headings_that_exist(path):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text()):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        assert not heading or heading in anchors(linked), heading


@each(WRITTEN)
def test_commands_and_their_options_exist(path):
    text = path.read_text()
    for line in re.findall(r"^stamp (.*)", text, re.MULTILINE) + re.findall(r"`stamp\s([^`]*)`", text):
        command, words = STAMP, shlex.split(line, comments=True)
        while words and hasattr(command, "commands") and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        known = {"--help", *(name for one in command.params for name in one.opts)}
        assert {word for word in words if word.startswith("--")} <= known, line


@each(WRITTEN)
def test_settings_are_valid(path):
    for block in BLOCK.finditer(path.read_text()):
        if block["language"] == "toml":
            keys = tomllib.loads(block["body"])
            model = JudgeFile if "kind" in keys else LinesFile if "line" in keys else WholePlan
            (WorkspaceBudget if "budget.toml" in block["body"] else model).model_validate(keys)


@each(WRITTEN)
def test_a_term_is_in_italics_or_linked_where_a_page_first_uses_it(path):
    """Italics mark a term that the sentence explains. The words of a link to elsewhere are left to that page."""
    prose = re.sub(r"`[^`]*`|^#.*|\[[^]]*\]\((?![^)]*glossary)[^)]*\)", "", BLOCK.sub("", path.read_text()), flags=re.M)
    explained = [found.span() for found in re.finditer(r"(?<![*\w])\*\w[^*]*\*|\[[^]]*\]\([^)]*\)", prose)]
    bare = [
        term
        for term, pattern in TERMS.items()
        if (first := re.search(rf"\b{pattern}\b", prose, re.IGNORECASE))
        and not any(start <= first.start() < end for start, end in explained)
    ]
    assert not bare
    assert set(TERMS) <= set(anchors(ROOT / "docs/glossary.md"))
