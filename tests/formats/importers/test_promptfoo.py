import pytest

from tests.formats.importers.builders import evaluation, graded, graded_set, result


def test_a_pass_that_a_weight_of_0_forced_is_read_from_the_score(imported):
    cases = [
        ("llm-rubric", 0, {}, "FAIL"),
        ("llm-rubric", 1, {}, "PASS"),
        ("llm-rubric", 0.6, {}, "partial"),
        ("llm-rubric", 0.6, {"threshold": 0.7}, "FAIL"),
        ("llm-rubric", 0, {"reason": "API error: 500"}, "error"),
        ("not-llm-rubric", 1, {}, "partial"),
        ("not-contains", 0, {}, "FAIL"),
        ("levenshtein", 1, {"threshold": 5}, "PASS"),
    ]
    grades = [graded(kind, True, score, weight=0, metric="m", **more) for kind, score, more, _ in cases]
    results = [result(number, grade) for number, grade in enumerate(grades)]
    assert imported(evaluation(*results)).verdicts == {"m": [expected for *_, expected in cases]}


@pytest.mark.parametrize(("named", "judge"), [({"metric": "quality"}, "quality"), ({}, "assert-set")])
def test_a_set_with_a_threshold_gives_its_own_verdict(imported, named, judge):
    parts = graded("contains", False), graded("llm-rubric", True)
    one = result(0, graded("regex", True), graded_set(True, *parts, threshold=0.5, **named), graded("contains", True))
    volume = imported(evaluation(one))
    assert volume.verdicts == {judge: ["PASS"], "contains": ["PASS"], "regex": ["PASS"]}
    assert "parts of an assert-set whose threshold gives the verdict: 2" in volume.said


def test_a_set_is_known_by_its_metadata_and_a_named_part_can_be_asked_for(imported):
    whole = graded_set(True, graded("contains", False, metric="cites"), graded("regex", True))
    whole["metadata"] = {"assertionSet": {"type": "assert-set", "metric": "quality", "threshold": 0}}
    one = result(0, whole)
    del one["testCase"]
    assert imported(evaluation(one)).verdicts == {"quality": ["PASS"]}
    assert imported(evaluation(one), "--judge", "cites").verdicts == {"cites": ["FAIL"]}


def test_a_set_that_fails_by_a_graders_fault_is_unusable(imported):
    broken = graded("llm-rubric", False, reason="API error: 429")
    results = [result(n, graded_set(ok, broken, graded("regex", True), threshold=0.5)) for n, ok in enumerate([0, 1])]
    unanswered = result(2, graded_set(False, broken, threshold=0.5), output=None) | {"gradingResult": None}
    assert imported(evaluation(*results, unanswered)).verdicts == {"assert-set": ["error", "PASS", "no_answer"]}


@pytest.mark.parametrize(("named", "own"), [({}, {}), ({"metric": "both"}, {"both": ["FAIL"]})])
def test_the_parts_of_a_set_with_no_threshold_keep_their_names(imported, named, own):
    one = result(0, graded_set(False, graded("contains", False), graded("llm-rubric", True), **named))
    assert imported(evaluation(one)).verdicts == {"contains": ["FAIL"], "llm-rubric": ["PASS"], **own}


@pytest.mark.parametrize("part", [{}, {"assertion": {"type": "contains"}}])
@pytest.mark.parametrize("names_itself", [True, False])
def test_a_script_gives_its_own_verdict_whatever_its_parts_say(imported, part, names_itself):
    script = graded("javascript", True) | {"componentResults": [{"pass": False, "score": 0, "reason": "Long"} | part]}
    if not names_itself:
        script["declared"] = script.pop("assertion")
    assert imported(evaluation(result(0, script))).verdicts == {"javascript": ["PASS"]}


def test_the_criterion_is_the_rubric_that_the_grader_read(imported):
    def rubric(value, rendered=None):
        return graded("llm-rubric", True, value=value, rendered=rendered)

    volume = imported(
        evaluation(
            result(0, rubric("Mentions {{topic}}", "Mentions tides"), rubric("Is kind")),
            result(1, graded_set(True, rubric("file://rubric.txt", "Is short"), threshold=1)),
            result(2, rubric("Mentions {{topic}}")),
        )
    )
    assert volume.draws["criterion"].tolist() == ["Mentions tides\nIs kind", "Is short", "Mentions {{topic}}"]
    assert "still a template or a file's name, as the export has no more: 1" in volume.said


def test_rubrics_that_differ_only_in_their_provider_are_two_judges(imported):
    one = result(0, graded("llm-rubric", True, provider="a:x"), graded("llm-rubric", False, provider={"id": "b:y"}))
    assert imported(evaluation(one)).verdicts == {"llm-rubric-a-x": ["PASS"], "llm-rubric-b-y": ["FAIL"]}
    assert len(imported(evaluation(one), "--judge", "llm-rubric").verdicts) == 2
    alone = imported(evaluation(one), "--judge", "llm-rubric-b-y", "--pass-if", "llm-rubric-b-y<1")
    assert alone.verdicts == {"llm-rubric-b-y": ["PASS"]}
    assert imported(evaluation(one), "--seated", "llm-rubric-a-x").study.seated == ("llm-rubric-a-x",)


def test_two_runs_that_differ_in_their_tests_grader_share_the_judges_that_ask_no_model(imported):
    runs = [
        evaluation(result(0, graded("llm-rubric", ok), graded("contains", True), options={"provider": grader}))
        for ok, grader in [(True, {"text": {"id": "a"}}), (False, None)]
    ]
    assert imported(*runs).verdicts == {"contains": ["PASS"], "llm-rubric-a": ["PASS"], "llm-rubric-default": ["FAIL"]}


def test_a_graders_settings_tell_judges_apart_and_its_key_is_never_shown(imported):
    url = "https://me:sesame@grader.test/v1?key=sesame"
    settings = [{"temperature": 0, "apiKey": "sesame"}, {"temperature": 0, "apiKey": "other"}, {"temperature": 1}]
    volume = imported(
        evaluation(result(0, *(graded("g-eval", True, provider={"id": url, "config": s}) for s in settings)))
    )
    assert [name[:-6] for name in volume.verdicts] == ["g-eval-https-grader.test-v1-"] * 2
    assert "sesame" not in volume.said


def test_a_metric_with_one_grader_keeps_its_name(imported):
    rubric = graded("llm-rubric", True, metric="pass@k.mean", provider="a")
    exact = graded("contains", False, metric="pass@k.mean")
    volume = imported(evaluation(result(0, rubric, exact), result(1, rubric), result(2, exact)))
    assert volume.verdicts == {"pass-k.mean": ["FAIL", "PASS", "FAIL"]}


@pytest.mark.parametrize("option", ["--judge", "--seated"])
def test_a_sets_part_can_be_asked_for_by_its_type(imported, option):
    def rubric(*beside):
        whole = graded_set(True, graded("contains", True), graded("llm-rubric", False), threshold=0.5)
        return imported(evaluation(result(0, whole, *beside)), option, "LLM-rubric").verdicts["llm-rubric"]

    assert rubric() == ["FAIL"]
    assert rubric(graded("llm-rubric", True)) == ["PASS"]
