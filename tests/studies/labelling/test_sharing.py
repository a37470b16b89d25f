import re
import socket

import httpx
import pytest

from stamp_dagster.pipeline import read_volume
from stamp_dagster.studies.labelling.page.address import Address
from tests.studies.labelling.builders import (
    deserved,
    form,
    label,
    labels_of,
    links_in,
    rows,
    serving_command,
    shared,
    text_volume,
)
from tests.support import free_port

HERE = Address("127.0.0.1", 8765)
PATHS = ("", "/", "/label", "/undo", "/note", "/left", "/static/page.js", "/static/page.css", "/nothing")
METHODS = ("GET", "HEAD", "POST", "PUT", "DELETE", "OPTIONS", "PATCH", "TRACE")


def browser(gate):
    """It calls the app in this process."""
    return httpx.Client(transport=httpx.WSGITransport(gate), follow_redirects=True)


def give(client, link, verdict=None, **more):
    html = client.get(link).text
    return client.post(f"{link}/label", data=form(html) | {"verdict": verdict or deserved(html), **more})


def stored(root):
    return {path: path.read_bytes() for path in (root / "record").rglob("*") if path.is_file()}


@pytest.fixture
def drawn(stamp, root):
    """A round of all eight draws, of which the two on question 0 are held out."""
    text_volume(root, rows(8, d0={"held_out": "yes"}), plan='[intake]\nreference = "ann"')
    stamp("label", "draw", "v", "--size", 8)


def test_without_its_secret_no_request_gets_text_or_records_anything(root, workspace, drawn):
    gate, links = shared(workspace, HERE, "ann")
    client, secret = browser(gate), links["ann"].rpartition("/")[2]
    good = form(client.get(links["ann"]).text) | {"verdict": "PASS", "note": "a note"}
    before = stored(root)
    replies = [
        client.request(method, f"{HERE.origin}{start}{path}", data=good, params={"secret": secret})
        for start in ("", f"/{secret[:-1]}", f"/{secret}0", f"/{'0' * 32}", f"/x/{secret}", "/é")
        for path in PATHS
        for method in METHODS
    ]
    assert {(reply.status_code, "set-cookie" in reply.headers) for reply in replies} == {(404, False)}
    [refusal] = {reply.text for reply in replies if reply.request.method != "HEAD"}
    assert not re.search(f"Question|answer|ann|{secret}", refusal)
    assert stored(root) == before
    assert "1 of 8" in client.post(f"{links['ann']}/label", data=good).text


def test_each_link_labels_under_its_own_name_and_shows_nothing_of_another(root, workspace, drawn):
    gate, links = shared(workspace, HERE, "ann", "bo", held_out=True)
    client = browser(gate)
    anns = form(client.get(links["ann"]).text)
    for _ in range(8):
        give(client, links["ann"], "FAIL", note="private doubt", labeller="bo")
    page = client.get(links["bo"]).text
    assert "0 of 8" in page and not re.search(f"private doubt|ann|FAIL on|{links['ann'][-32:]}", page)
    for borrowed in ("draw", "csrf_token"):
        data = form(page) | {borrowed: anns[borrowed], "verdict": "FAIL"}
        assert client.post(f"{links['bo']}/label", data=data).status_code == 400
    for _ in range(8):
        give(client, links["bo"], "PASS")
    assert [labels_of(workspace, name)["verdict"].tolist() for name in links] == [["FAIL"] * 8, ["PASS"] * 8]
    assert not [link for link in links.values() if link[-32:].encode() in b"".join(stored(root).values())]


def test_held_out_draws_wait_and_the_round_counts_without_them(workspace, drawn):
    gate, links = shared(workspace, HERE, "ann")
    client = browser(gate)
    pages = [client.get(links["ann"]).text, *(give(client, links["ann"]).text for _ in range(6))]
    assert all("2 held-out draws wait" in page and "Question 0?" not in page for page in pages)
    assert "Finished here" in pages[-1]
    assert len(labels_of(workspace, "ann")) == 6
    assert "public items only" in read_volume(workspace, "v").study.warnings[0]
    label(workspace, "ann")
    assert (len(labels_of(workspace, "ann")), read_volume(workspace, "v").study.warnings) == (8, ())
    assert not re.search(r"answer [01]\.|held-out", client.get(links["ann"]).text)


def test_draws_held_out_while_the_page_runs_leave_it_and_an_unreadable_volume_shows_none(root, workspace, drawn):
    gate, links = shared(workspace, HERE, "ann")
    client, link = browser(gate), links["ann"]
    old = form(give(client, link).text)
    text_volume(root, [row | {"held_out": "yes"} for row in rows(8)])
    replies = [
        client.get(link),
        client.get(link, params={"draw": old["draw"]}),
        client.post(f"{link}/label", data=old | {"verdict": "PASS"}),
        client.post(f"{link}/undo", data=old),
    ]
    assert "7 held-out draws wait" in replies[-1].text
    text_volume(root, [row | {"held_out": "perhaps"} for row in rows(8)])
    replies.append(client.get(link))
    assert [reply.status_code for reply in replies] == [200, 200, 400, 200, 500]
    assert not re.search(r"Question|answer \d|perhaps", "".join(reply.text for reply in replies))


def test_a_link_outlasts_a_restart_until_it_is_revoked_or_its_name_withdrawn(stamp, workspace, drawn):
    first = shared(workspace, HERE, "ann", "bo", "cy")[1]
    gate, links = shared(workspace, HERE, "ann", "bo", "cy")
    client = browser(gate)
    assert links == first and len(set(links.values())) == 3
    assert {path.stat().st_mode & 0o077 for path in (workspace.scratch / "links").glob("[!.]*")} == {0}
    give(client, links["cy"])
    stamp("label", "revoke", "v", "bo")
    stamp("label", "withdraw", "v", "cy")
    assert [client.get(link).status_code for link in links.values()] == [200, 404, 404]
    assert "has no link" in stamp("label", "revoke", "v", "bo", status=2).err
    assert shared(workspace, HERE, "bo")[1]["bo"] != links["bo"]
    assert client.get(links["bo"]).status_code == 404


@pytest.mark.parametrize("host", ["label.example", "127.0.0.1:8765"], ids=["passed on", "rewritten"])
def test_behind_a_tls_proxy_its_origin_is_taken_and_no_other(workspace, drawn, host):
    gate, links = shared(workspace, Address("127.0.0.1", 8765, "https://label.example"), "ann")
    link = links["ann"]

    def proxy(environ, start_response):
        sent = {"HTTP_HOST": environ.get("HTTP_X_TEST_HOST", host), "HTTP_X_FORWARDED_FOR": "192.0.2.1"}
        return gate(environ | sent | {"wsgi.url_scheme": "http"}, start_response)

    client = browser(proxy)
    shown = client.get(link, headers={"Sec-Fetch-Site": "cross-site"})
    assert link.startswith("https://label.example/") and "Question" in shown.text
    assert all(part in shown.headers["Set-Cookie"] for part in ("Secure", "HttpOnly", f"Path=/{link[-32:]}"))
    good = form(shown.text) | {"verdict": "PASS"}
    refused = [
        client.post(f"{link}/label", data=good, headers=headers)
        for headers in ({"Origin": "http://label.example"}, {"Sec-Fetch-Site": "cross-site"}, {"X-Test-Host": "other"})
    ]
    assert [(reply.status_code, "Question" in reply.text) for reply in refused] == [(403, False)] * 3
    saved = client.post(f"{link}/label", data=good, headers={"Origin": "https://label.example"})
    assert (str(saved.url), "1 of 8" in saved.text) == (f"{link}/", True)
    for reply in (shown, *refused, *(client.get(link + path) for path in PATHS), client.get("https://label.example")):
        assert (reply.headers["Cache-Control"], reply.headers["Referrer-Policy"]) == ("no-store", "strict-origin")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--url https://label.example", "Add --share"),
        ("--by Ann --share 127.0.0.1", "letter case"),
        ("--share 0.0.0.0", "can't lead to"),
        ("--share 127.0.0.1 --url https://label.example/here", "no path"),
        ("--share 127.0.0.1 --port TAKEN", "Choose another with --port"),
    ],
)
def test_options_that_make_no_working_link_are_refused(stamp, workspace, drawn, options, words):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        options = options.replace("TAKEN", str(taken.getsockname()[1])).split()
        assert words in " ".join(stamp("label", "serve", "v", "--by", "ann", *options, status=2).err.split())
    assert not (workspace.scratch / "links").exists()


def test_with_no_sharing_the_last_of_several_names_is_used_with_a_warning(stamp, drawn):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        said = stamp("label", "serve", "v", "--by", "ann", "--by", "bo", "--port", taken.getsockname()[1], status=2)
    assert "only the last is used" in said.err and "Add --share" in said.err
    assert "bo" in said.out and "ann" not in said.out


def test_the_command_prints_a_link_for_each_and_logs_none(root, drawn):
    options = ("--by", "ann", "--by", "bo", "--share", "127.0.0.1", "--port", free_port())
    client, log = httpx.Client(trust_env=False, follow_redirects=True), root / "log"
    with log.open("w") as errors, serving_command(root, *options, stderr=errors) as printed, client:
        ann, bo = links_in(printed)
        assert "2 held-out draws wait for bo" in printed
        assert "1 of 8" in give(client, ann).text and "0 of 8" in client.get(bo).text
        assert client.get(ann[:-32]).status_code == 404
        text_volume(root, rows(8), plan="no plan")
        assert client.get(ann).status_code == 500
    logged = log.read_text()
    assert "volume.toml" in logged and ann[-32:] not in logged
