"""The page in Chromium: on a phone, on paper, by keyboard and for a screen reader."""

import json

from stamp_dagster.studies.labelling.page.address import Address
from tests.accessibility import serious_faults
from tests.scales.builders import CHOICE, PAIR, SCORE
from tests.studies.labelling.builders import press, read, served_here, shared, verdicts
from tests.studies.labelling.samples import AGENT, CODE, LINES_IN_VIEW, LONG, MARKDOWN, MIXED, SIDEWAYS, volume_of
from tests.support import free_port, write_csv

PHONE = {"width": 390, "height": 800}


def test_every_state_is_accessible_and_fits_a_phone(stamp, root, workspace, page):
    scales = {"better": PAIR, "stars": SCORE, "tone": CHOICE, "share": 'scale = "score"\nlow = 0\nhigh = 1\n', "ok": ""}
    plan = "".join(f'[criteria.{name}]\ntext = "It is {name}."\n{scale}' for name, scale in scales.items())
    volume_of(root, MARKDOWN + MIXED, "Held back.", plan=plan, answer_b=CODE + "x" * 300, messages=json.dumps(AGENT))
    stamp("label", "draw", "v", "--size", 2)
    draws = root / "assets/v/draws.csv"
    write_csv(draws, [row | {"held_out": row["draw_id"] == "d1"} for row in read(draws)])
    port = free_port()
    gate, links = shared(workspace, Address("127.0.0.1", port), "ann")
    page.set_viewport_size(PHONE)
    page.clock.install()

    def check(words):
        assert words in page.inner_text("body")
        assert (serious_faults(page), page.evaluate(SIDEWAYS)) == ([], 0)

    with served_here(workspace, port, gate) as url:
        page.goto(url)
        check("This link is incomplete")
        page.goto(links["ann"])
        check("5 held-out draws wait")
        page.keyboard.press("v")
        check("**exponential backoff**")
        for name in list(scales)[1:]:
            press(page, "u")
            check(f"It is {name}.")
        assert page.is_checked("#as-written")
        page.fill("textarea", "A note")
        page.keyboard.press("Escape")
    page.clock.run_for(1000)
    page.keyboard.press("u")
    page.wait_for_selector("#unreachable")
    check("not answering this link")
    with served_here(workspace, port, shared(workspace, Address("127.0.0.1", port), "ann")[0]):
        press(page, "u")
        check("Keep this note")
        press(page, "Enter")
        press(page, "u")
        check("Finished here")
        draws.write_text("")
        page.reload()
        check("Nothing can be shown")
    assert not page.refused


def test_page_down_skips_no_line_and_paper_is_white_and_has_no_buttons(stamp, root, workspace, page):
    volume_of(root, LONG, LONG)
    stamp("label", "draw", "v", "--size", 2)
    page.set_viewport_size({"width": 900, "height": 600})
    with served_here(workspace, free_port()) as url:
        page.goto(url)
        page.fill("textarea", "A note\nthat makes\nthe footer\ntall")
        page.keyboard.press("Escape")
        seen = set(page.evaluate(LINES_IN_VIEW))
        for _ in range(25):
            page.keyboard.press("PageDown")
            seen.update(page.evaluate(LINES_IN_VIEW))
        assert seen == set(range(200))
        page.emulate_media(media="print", color_scheme="dark")
        assert not page.is_visible("footer")
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


def test_keys_work_on_any_layout_a_slow_tap_waits_and_a_new_round_appears(stamp, root, workspace, tab):
    volume_of(root, *(f"Answer {n}." for n in range(6)))
    stamp("label", "draw", "v", "--size", 4)
    keyboard = tab.context.new_cdp_session(tab)

    def key_down(key, code):
        keyboard.send("Input.dispatchKeyEvent", {"type": "keyDown", "key": key, "code": code})

    with served_here(workspace, free_port()) as url:
        tab.goto(url)
        # Russian, Arabic, and Dvorak, whose P is at R's place and whose semicolon is at Z's.
        for key, code in (("\u0437", "KeyP"), ("\u0628", "KeyF"), ("p", "KeyR")):
            tab.clock.run_for(1000)
            key_down(";", "KeyZ")
            with tab.expect_navigation():
                key_down(key, code)
        tab.hover("button.fail")
        tab.mouse.down()
        tab.clock.run_for(1000)
        tab.mouse.up()
        press(tab, "u")
        assert verdicts(workspace) == ["PASS", "FAIL", "PASS", "UNSURE"]
        stamp("label", "draw", "v", "--size", 2)
        with tab.expect_navigation():
            tab.clock.run_for(5000)
        assert tab.inner_text("#progress") == "0 of 2 labelled"
