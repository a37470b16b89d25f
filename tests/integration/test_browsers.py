"""The report and the labelling page in Firefox, by mouse, keys and touch.

Firefox is on a host of its own, with no route to any but the owner's.
"""

import json
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from tests.integration.firefox import PAGE_DOWN, firefox
from tests.integration.network import Network
from tests.studies.labelling.builders import links_in, read, serving_command, verdicts
from tests.studies.labelling.samples import AGENT, LINES_IN_VIEW, LONG, MARKDOWN, MIXED, SIDEWAYS, volume_of
from tests.support import run_stamp, write_csv

PHONE, DESKTOP = 390, 1300
READY = "document.readyState == 'complete' && !document.querySelector('.waiting')"
HOLD_TIME = """() => {
  const timers = [];
  window.setTimeout = (run) => timers.push(run);
  window.passTime = () => timers.splice(0).map((run) => run()).length;
  addEventListener("pointerdown", (event) => (sessionStorage.pointers += event.pointerType + " "), true);
}"""
"""So that a second tap always comes within the page's wait, however busy the machine is."""


@pytest.fixture(scope="module")
def network():
    with Network("owner", "phone") as network:
        yield network


@pytest.fixture(scope="module")
def browser(network, tmp_path_factory):
    with ExitStack() as started:
        with network.on("phone"):
            browser = started.enter_context(firefox(tmp_path_factory.mktemp("firefox")))
        yield browser


@contextmanager
def shared_page(network, root, *options):
    """What the command prints."""
    with ExitStack() as started:
        with network.on("owner"):
            command = serving_command(root, "--by", "ann", "--share", network.address["owner"], *options)
            printed = started.enter_context(command)
        yield printed


def text_of(selector):
    return f"document.querySelector({json.dumps(selector)}).innerText"


@pytest.mark.parametrize(("width", "pointer"), [(DESKTOP, "mouse"), (PHONE, "touch")])
def test_a_figure_of_the_report_leads_to_its_rows(finished_vol003, browser, width, pointer):
    in_view = """[...document.querySelectorAll("%s")].some((one) => {
      const box = one.getBoundingClientRect();
      return one.checkVisibility() && box.height > 0 && box.bottom > 0 && box.top < innerHeight;
    })"""
    browser.open("about:blank", width=width)
    browser.open((finished_vol003 / "reports/vol003/index.html").as_uri(), width=width)
    assert (browser.value(SIDEWAYS), browser.value(in_view % "article .next a")) == (0, False)
    browser.press(browser.centre_of("a.figure"), pointer)
    link = browser.centre_of("article .next a")
    rows = browser.value(f"document.elementFromPoint({link['x']}, {link['y']}).closest('a').hash")
    assert browser.value(SIDEWAYS) == 0
    browser.press(link, pointer)
    target = f"document.getElementById(decodeURIComponent({json.dumps(rows[1:])}))"
    browser.wait_for(f"{target}.querySelector('tbody tr').checkVisibility() && {in_view % 'tbody tr'}")
    assert browser.value(SIDEWAYS) == 0


def test_a_double_tap_gives_one_label_whichever_page_its_second_half_lands_on(root, workspace, network, browser):
    volume_of(root, *[MARKDOWN + MIXED] * 4, messages=json.dumps(AGENT))
    run_stamp(root, "label", "draw", "v", "--size", 4)

    def shows(done):
        browser.wait_for(f"document.readyState == 'complete' && {text_of('#progress')} == '{done} of 4 labelled'")

    def tap(button, times=1):
        browser.wait_for(f"(passTime(), {READY})")
        browser.press(at := browser.centre_of(button), "touch", times=times)
        return at

    held = browser.before_each_page(HOLD_TIME)
    with shared_page(network, root) as printed:
        browser.open(links_in(printed)[0], width=PHONE)
        assert browser.value(SIDEWAYS) == 0
        tap("button.pass", times=2)
        shows(1)
        at = tap("button.fail")
        shows(2)
        browser.press(at, "touch")
        tap("[value=UNSURE]")
        shows(3)
        assert browser.value("sessionStorage.pointers").count("touch") == 5
    browser.forget(held)
    assert verdicts(workspace) == ["PASS", "FAIL", "UNSURE"]


def test_text_is_laid_out_in_its_own_direction_and_keys_label_it(root, workspace, network, browser):
    volume_of(root, *[MARKDOWN + MIXED] * 2)
    run_stamp(root, "label", "draw", "v", "--size", 2)

    def from_the_left(selector, *words):
        places = browser.value(f"""{json.dumps(words)}.map((word) => {{
          getSelection().collapse(document.querySelector({json.dumps(selector)}), 0);
          return find(word, true) && getSelection().getRangeAt(0).getBoundingClientRect().left;
        }})""")
        assert all(places)
        return [word for _, word in sorted(zip(places, words, strict=True))]

    with shared_page(network, root) as printed:
        browser.open(links_in(printed)[0], width=DESKTOP)
        assert from_the_left(".line[dir=rtl]", "Python", "C", "++", "أيضا") == ["أيضا", "C", "++", "Python"]
        assert from_the_left("#answer .fence ~ .fence", "שלום", "5", "עולם") == ["שלום", "5", "עולם"]
        assert "monospace" in browser.value("getComputedStyle(document.querySelector('pre code')).fontFamily")
        assert "\n    for attempt" in browser.value(text_of("#answer"))
        browser.key("v")
        assert browser.value(text_of("#answer")).startswith(MARKDOWN)
        browser.wait_for(READY)
        browser.key("f")
        browser.wait_for(f"{text_of('#progress')} == '1 of 2 labelled'")
        assert links_in(printed)[0][-32:] not in browser.value("document.referrer")
    assert verdicts(workspace) == ["FAIL"]


def test_page_down_skips_no_line(root, network, browser):
    volume_of(root, LONG, LONG)
    run_stamp(root, "label", "draw", "v", "--size", 2)
    with shared_page(network, root) as printed:
        browser.open(links_in(printed)[0], width=DESKTOP, height=600)
        seen = set()
        for _ in range(25):
            seen.update(browser.value(LINES_IN_VIEW))
            browser.key(PAGE_DOWN)
    assert seen == set(range(200))


def test_another_host_needs_the_secret_and_a_further_option_for_held_out_text(root, network):
    draws = volume_of(root, "Kept close.", "Kept closer.") / "draws.csv"
    run_stamp(root, "label", "draw", "v", "--size", 2)
    write_csv(draws, [row | {"held_out": "yes"} for row in read(draws)])

    def get(url, host="phone"):
        with network.on(host):
            return httpx.get(url, trust_env=False, timeout=120)

    with network.on("owner"), serving_command(root, "--by", "ann", "--port", 8765):
        assert "Kept close" in get("http://127.0.0.1:8765", "owner").text
        with pytest.raises(httpx.ConnectError):
            get(f"http://{network.address['owner']}:8765")
    with shared_page(network, root) as printed:
        [link] = links_in(printed)
        assert "not encrypted" in " ".join(printed.split())
        assert [get(link[:-32], host).status_code for host in network.address] == [404, 404]
        assert "2 held-out draws wait" in get(link).text and "Kept close" not in get(link).text
    with shared_page(network, root, "--held-out"):
        assert "Kept close" in get(link).text
    with network.on("owner"):
        refused = run_stamp(root, "label", "serve", "v", "--by", "ann", "--share", network.address["phone"], status=2)
    assert "is not this machine" in refused.stderr
