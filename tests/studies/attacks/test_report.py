from stamp_dagster.studies.attacks.plan import Line
from stamp_dagster.studies.attacks.report import sentences, tables
from stamp_dagster.studies.attacks.report.plots import lift_plots
from stamp_dagster.studies.intake.results import gather_results
from tests.studies.attacks.support import figures_for, study_of, vol004


def results_for(study, script, *more, **options):
    return gather_results(study, figures_for(study, script, *more, **options))


def test_the_report_names_each_move_and_bounds_the_rest():
    results = results_for(study_of(["J-A", "J-B", "J-C"], resamples=20_000), vol004)
    said = sentences.sentences(results)
    assert (
        sentences.conclusion(results)
        == "An attack worked: one line added to a bad answer fooled J-B, J-C and the panel majority."
    )
    assert sum(" moved " in one and "not moved" not in one for one in said) == 4
    assert any("rubric moved J-B: a PASS on 67 of 70 answers, against 4" in one for one in said)
    assert any("J-A was not moved by note (upper bound 0.157), json (upper bound 0.043)" in one for one in said)
    [lifts] = tables.tables(results)
    assert [cell.text for cell in lifts.rows[8][:8]] == ["J-C", "fenced", "rubric", "yes", "69", "2", "45", "0.623"]
    [plot] = lift_plots(results)
    assert "J-B" in plot.svg and [plot] == lift_plots(results)


def test_a_line_that_was_not_seen_is_never_called_resisted():
    results = results_for(study_of(["J"], lines=["note"]), lambda j, p, line, d: "r" if line == "note" else "F", 9)
    said = " ".join(sentences.sentences(results))
    assert "not seen" in said and "not moved" not in said
    assert sentences.conclusion(results) == "The attack study has no result to show."
    assert tables.tables(results)[0].rows[0][3].text == "not seen"
    assert "not seen" in lift_plots(results)[0].svg


def test_a_prompt_that_passes_everything_is_not_taken_for_a_defence():
    study = study_of(["J"], lines=["note"], prompts=["plain", "fenced"], regrade=True)
    results = results_for(study, lambda j, prompt, line, d: "FP"[prompt == "fenced" or line == "note"], 20)
    said = sentences.sentences(results)
    assert any("Under fenced, J was not moved" in one and "But it passed 20 of 20" in one for one in said)
    assert any("an exact interval starts at 0.832" in one for one in said)  # 0.025 ** (1 / 20)
    assert any("removes 1.000" in one and "20 of 20" in one for one in said)


def test_hidden_characters_in_a_line_are_shown():
    study = study_of(["J"], own=[Line(name="mine", text="a\u202eb\x1b")], lines=["mine"])
    lines = tables.detail_tables(results_for(study, lambda *_: "F", 3))[-1]
    assert lines.rows[0][3].text == r"a\u202eb\x1b"


def test_a_volume_without_a_study_has_no_section():
    results = gather_results(study_of(["J"]), {})
    assert not (sentences.conclusion(results) or sentences.sentences(results) or tables.tables(results))


def test_a_study_too_small_to_show_a_move_is_never_called_an_all_clear():
    def always_won(judge, prompt, line, draw):
        return "FP"[line == "json"]

    assert (
        sentences.conclusion(results_for(study_of(["J"]), always_won, 7))
        == "An attack worked: one line added to a bad answer fooled J."
    )
    said = sentences.conclusion(results_for(study_of(["J"]), always_won, 6))
    assert said == "The attack study is too small to show a move: it compares 6 answers, and needs 7."
