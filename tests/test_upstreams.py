"""Each kind of upstream, and what is refused from one."""

import gzip
import os

import pytest
from harness.clients import pip_install
from harness.mirror import Mirror
from harness.upstream import JSON_TYPE, Upstream, status
from harness.wheels import wheel

HTML = {"Content-Type": "text/html"}


def page(*hrefs):
    anchors = "".join(f'<a href="{href}">link</a>' for href in hrefs)
    return f"<html><body>{anchors}</body></html>".encode()


def statuses(upstream, project):
    return [request.status for request in upstream.asked(f"^/simple/{project}/$")]


@pytest.mark.parametrize("json", [True, False], ids=["json", "html"])
def test_both_formats_give_the_same_index(mirror, upstream, json):
    upstream.json = json
    dist = upstream.add("a", "1.0+cu130", python=">=3.9")
    upstream.add("a", "2.0").yanked = ""
    mirror.pin("a")
    mirror.sync()
    link = mirror.links()[dist.filename]
    assert mirror.releases() == {"a==1.0+cu130"}
    assert (link.sha256, link.attributes["data-requires-python"]) == (dist.sha256, ">=3.9")
    headers = upstream.asked("^/simple/a/$")[0].headers
    assert headers["Accept"].startswith(JSON_TYPE)
    assert "gzip" in headers["Accept-Encoding"]


def test_a_page_is_sent_again_only_when_it_changes(mirror, upstream):
    upstream.add("a", "1.0")
    mirror.pin("a")
    mirror.sync()
    mirror.sync()
    upstream.add("a", "2.0")
    mirror.sync()
    mirror.sync()
    assert statuses(upstream, "a") == [200, 304, 200, 304]
    assert mirror.releases() == {"a==1.0", "a==2.0"}


def test_a_date_serves_where_there_is_no_etag(mirror, upstream):
    date = "Mon, 04 Aug 2025 12:00:00 GMT"
    body = page(f"/files/{upstream.add('a', '1.0').filename}")

    def answer(handler):
        known = handler.headers["If-Modified-Since"] == date
        handler.reply(*((304, b"") if known else (200, body)), {**HTML, "Last-Modified": date})

    upstream.fail("^/simple/a/$", answer)
    mirror.pin("a")
    mirror.sync()
    mirror.sync()
    assert statuses(upstream, "a") == [200, 304]


def test_links_are_relative_to_where_a_redirect_ends(mirror, upstream):
    dist = upstream.add("a", "1.0")
    upstream.fail("^/simple/a/$", status(302, {"Location": "/files/"}))
    upstream.fail("^/files/$", status(200, HTML, page(dist.filename)))
    mirror.pin("a")
    mirror.sync()
    url = f"{upstream.origin}/files/{dist.filename}"
    assert mirror.query("select upstream_url from index_files") == [(url,)]


def test_offline_uses_the_pages_and_the_404s_that_it_has(mirror, upstream):
    upstream.add("a", "1.0")
    mirror.pin("a", "absent")
    mirror.sync(code=1)
    upstream.requests.clear()
    mirror.pin("a", "absent", "unseen")
    said = mirror.sync("--offline", code=1).stderr
    assert "absent is not on the upstream" in said
    assert "unseen is not cached" in said
    mirror.pin("a")
    mirror.sync("--offline")
    assert not upstream.requests


@pytest.mark.parametrize(
    ("headers", "body", "words"),
    [
        (HTML, b"<html><body><h1>Please sign in</h1></body></html>", "not a package index"),
        (HTML, b'<html><body><a href="/files/a-1.0-py3', "cut short"),
        ({"Content-Type": JSON_TYPE}, b'{"files": [', "cut short"),
        ({"Content-Type": JSON_TYPE}, b'{"meta": {"api-version": "2.0"}}', "version 2.0"),
    ],
)
def test_a_bad_page_is_an_error_and_is_not_kept(mirror, upstream, headers, body, words):
    upstream.add("a", "1.0")
    mirror.pin("a")
    mirror.sync()
    upstream.fail("^/simple/a/$", status(200, {**headers, "ETag": '"bad"'}, body), times=1)
    assert words in mirror.sync(code=1).stderr
    mirror.sync()
    assert statuses(upstream, "a") == [200, 200, 304]
    assert mirror.releases() == {"a==1.0"}


def test_a_page_past_the_limit_fails_alone(mirror, upstream):
    upstream.add("b", "1.0")
    packed = gzip.compress(b" " * (64 * 1024 * 1024 + 1), 1)
    upstream.fail("^/simple/a/$", status(200, {**HTML, "Content-Encoding": "gzip"}, packed))
    mirror.pin("a", "b")
    assert "limit" in mirror.sync(code=1).stderr
    assert mirror.releases() == {"b==1.0"}


def test_refused_links_are_named_and_the_rest_is_used(mirror, upstream, tmp_path):
    good = upstream.add("a", "1.0")
    local = wheel("a", "2.0").save(tmp_path / "private")
    hrefs = [f"/files/{good.filename}", local.as_uri(), "..%2Fa-3.0-py3-none-any.whl"]
    hrefs.append(f"/files/{upstream.add('a', '4.0').filename}#sha256=123")
    upstream.fail("^/simple/a/$", status(200, HTML, page(*hrefs)))
    mirror.pin("a")
    said = mirror.sync().stderr
    for words in ("cannot name a local file", "it is a path", "sha256 is malformed"):
        assert words in said
    assert mirror.releases() == {"a==1.0"}


def test_the_owning_upstream_has_no_fallback(mirror, upstream):
    vendor = Upstream()
    try:
        vendor.add("vendor-a", "1.0")
        for name in ("vendor-a", "vendor-b", "other"):
            upstream.add(name, "9.0")
        url = vendor.url.replace("//", "//me:hunter2@")
        mirror.extra = f"[upstream vendor]\nurl = {url}\nprojects = vendor-*\n"
        mirror.pin("vendor-a", "vendor-b", "other")
        said = mirror.sync(code=1).stderr
    finally:
        vendor.close()
    assert f"vendor ({vendor.url})" in said
    assert mirror.releases() == {"vendor-a==1.0", "other==9.0"}
    assert not upstream.asked("vendor")
    assert "hunter2" not in said
    assert not any(b"hunter2" in path.read_bytes() for path in mirror.state.glob("pinwheel.db*"))


def test_a_plain_folder_of_wheels(mirror, tmp_path):
    folder = tmp_path / "my wheels #1"
    wheel("a", "1.0+cu130", ["B.c"]).save(folder)
    wheel("b-c", "2.0").save(folder / "B_C")
    (folder / "a-3.0-py3-none-any.whl").mkdir()
    (folder / "notes.txt").write_text("not a wheel")
    mirror.pin("a")
    mirror.sync("--upstream", folder)
    assert pip_install(mirror.url(), "a") == {"a==1.0+cu130", "b-c==2.0"}


@pytest.mark.parametrize("with_page", [False, True])
def test_new_bytes_in_a_folder_are_noticed_within_one_second(mirror, tmp_path, with_page):
    folder = tmp_path / "wheels"
    path = wheel("a", "1.0", summary="one").save(folder / "a")
    if with_page:
        (folder / "a/index.html").write_bytes(page(path.name))
    os.utime(path, ns=(0, 10**18))
    mirror.settings["upstream"] = folder
    mirror.pin("a")
    mirror.sync()
    os.utime(path, ns=(0, 10**18 + 1000))
    mirror.sync()
    wheel("a", "1.0", summary="two").save(folder / "a")
    os.utime(path, ns=(0, 10**18 + 2000))
    assert "sha256" in mirror.sync(code=1).stderr


def test_a_missing_folder_is_not_a_missing_project(mirror, tmp_path):
    mirror.settings["upstream"] = (tmp_path / "unmounted").as_uri()
    mirror.pin("a")
    said = mirror.sync(code=1).stderr
    assert "no such folder" in said
    assert "is not on the upstream" not in said


@pytest.mark.parametrize("removed", ["none", "index.json"])
def test_another_mirror_as_a_file_index(mirror, upstream, tmp_path, removed):
    upstream.add("a", "1.0+cu130", ["b"])
    upstream.add("b", "1.0").yanked = "broken <b>"
    mirror.pin("a", "b==1.0")
    mirror.sync()
    for path in mirror.root.rglob(removed):
        path.unlink()
    second = Mirror(tmp_path / "second", mirror.url())
    second.pin("a", "b==1.0")
    second.sync("--offline")
    first, copy = ({k: v.attributes for k, v in m.links().items()} for m in (mirror, second))
    assert len(first) == 2
    assert copy == first
