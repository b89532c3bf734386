"""Buckets, signing stores, caches and single pages of links, as upstreams."""

import dataclasses
import json
import re

import pytest
from harness.hosts import Bucket, SigningStore
from harness.proxy import Proxy, basic
from harness.replies import MB, WHEELS, redirect, staged
from harness.tls import Authority
from harness.upstream import JSON_TYPE, Upstream, status
from harness.wheels import sdist, wheel

HTML = {"Content-Type": "text/html"}


@pytest.fixture
def bucket(mirror, keep):
    bucket = keep(Bucket())
    mirror.settings["upstream"] = bucket.index_url("nightly/cu130")
    return bucket


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


def nightly(bucket, *args, **options):
    return bucket.upload("nightly/cu130", wheel(*args, **options))


def assert_never_shown(mirror, secret, *runs):
    assert not any(secret in done.stdout + done.stderr for done in runs)
    for path in [*mirror.root.rglob("*"), *mirror.state.rglob("*")]:
        assert path.is_dir() or secret.encode() not in path.read_bytes(), path


def test_a_403_without_credentials_is_a_missing_project(mirror, bucket):
    nightly(bucket, "nvidia-nccl-cu13", "2.27.7")
    nightly(bucket, "nvidia-nccl-cu13", "2.28.9")
    mirror.pin("nvidia-nccl-cu13")
    mirror.sync()
    assert bucket.asked("cuda-toolkit")[0].status == 403
    mirror.pin("nvidia-nccl-cu13", "absent")
    for flags in ([], ["--offline"]):
        assert re.search(
            r"(?s)absent is not on the upstream.*403", mirror.sync(*flags, code=1).stderr
        )
    assert mirror.releases() == {"nvidia-nccl-cu13==2.28.9"}


def test_a_403_despite_credentials_is_a_refusal(mirror, bucket):
    nightly(bucket, "a", "1.0")
    nightly(bucket, "a", "2.0", ["secret"])
    mirror.settings["upstream"] = mirror.settings["upstream"].replace("//", "//ann:word@")
    mirror.pin("a")
    assert "HTTP 403, access denied; check the credentials" in mirror.sync(code=1).stderr
    assert mirror.releases() == set()


@pytest.mark.parametrize(
    ("answer", "code"),
    [(status(401), 0), (status(200, HTML, b"<h1>No such package</h1>"), 0), (status(500), 1)],
)
@pytest.mark.parametrize("is_merged", [False, True])
def test_a_refusal_of_our_own_look_up_fails_no_pin(mirror, upstream, answer, code, is_merged):
    mirror.write("vendor/README")
    mirror.extra = "[upstream vendor]\nurl = vendor\nprojects = *\nmerge = yes\n" * is_merged
    upstream.add("nvidia-nccl-cu13", "2.27.7")
    upstream.add("nvidia-nccl-cu13", "2.28.9")
    upstream.fail("cuda-toolkit", answer)
    mirror.pin("nvidia-nccl-cu13")
    assert "cuda-toolkit" in mirror.sync(code=code).stderr
    assert mirror.releases() == (set() if code else {"nvidia-nccl-cu13==2.28.9"})


def test_a_bare_plus_is_sent_escaped(mirror, bucket):
    bucket.escapes_plus = False
    nightly(bucket, "torch", "2.9.0+cu130")
    mirror.pin("torch")
    mirror.sync()
    assert {request.status for request in bucket.asked("/torch-")} == {200}
    assert mirror.releases() == {"torch==2.9.0+cu130"}


def flip_a_byte(data):
    return data[: len(data) // 2] + bytes([data[len(data) // 2] ^ 1]) + data[len(data) // 2 + 1 :]


DAMAGE = {
    "half": lambda data: data[: len(data) // 2],
    "nothing": lambda data: b"",
    "sign-in": lambda data: b"<html>Sign in</html>",
    "flipped": flip_a_byte,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_without_a_hash_a_damaged_wheel_is_a_failed_download(mirror, bucket, damage):
    nightly(bucket, "torch", "2.9.0.dev1")
    tonight = nightly(bucket, "torch", "2.9.0.dev2", payload=MB)
    bucket.fail(r"dev2.*\.whl$", status(200, body=DAMAGE[damage](tonight.data)), times=3)
    mirror.pin("torch")
    mirror.settings["retries"] = 1
    assert re.search(f"error: .*{tonight.filename}.*no hash", mirror.sync(code=1).stderr)
    assert len(bucket.asked(WHEELS)) == 2
    assert (mirror.releases(), staged(mirror)) == (set(), [])
    mirror.sync()
    assert mirror.links()[tonight.filename].path.read_bytes() == tonight.data


def test_without_a_hash_half_an_sdist_is_a_failed_download(mirror, upstream):
    upstream.json = False
    dist = upstream.put(sdist("a", "1.0", payload=MB))
    dist.hashes, dist.data = {}, DAMAGE["half"](dist.data)
    mirror.pin("a", sdists="yes")
    assert "no hash" in mirror.sync(code=1).stderr
    assert mirror.releases() == set()


def test_half_a_wheel_in_a_folder_is_an_error(mirror, tmp_path):
    wheel("a", "1.0").save(tmp_path / "drop")
    path = wheel("a", "2.0").save(tmp_path / "drop")
    path.write_bytes(DAMAGE["half"](path.read_bytes()))
    mirror.pin("a")
    assert "no hash" in mirror.sync("--upstream", path.parent, code=1).stderr
    assert mirror.releases() == set()


def test_a_proxys_cache_hides_neither_a_new_release_nor_a_good_copy(mirror, bucket, keep):
    proxy = keep(Proxy(login="ann:word", caches=True))
    url = mirror.settings["upstream"].replace(bucket.origin, proxy.hide(bucket))
    mirror.settings.update(upstream=url, proxy=f"ann:word@{proxy.address}", retries=1)
    nightly(bucket, "torch", "2.9.0.dev1")
    mirror.pin("torch")
    mirror.sync()
    tonight = nightly(bucket, "torch", "2.9.0.dev2")
    bucket.fail(WHEELS, status(200, body=DAMAGE["half"](tonight.data)), times=1)
    mirror.sync()
    assert mirror.links()[tonight.filename].path.read_bytes() == tonight.data


@pytest.mark.parametrize("sign", ["metadata", "time"])
@pytest.mark.parametrize("pinned", [True, False])
def test_without_a_hash_the_page_can_show_new_bytes(mirror, upstream, sign, pinned):
    upstream.metadata = sign == "metadata"
    first = upstream.put(dataclasses.replace(wheel("a", "1.0", summary="one"), hashes={}))
    upstream.add("b", "1.0")
    mirror.pin("a")
    mirror.sync()
    mirror.pin("a" if pinned else "b")
    first.upload_time = "2025-08-05T12:00:00Z"
    mirror.sync()
    mirror.sync()
    assert len(upstream.asked("/a-.*whl$")) == 2
    second = upstream.put(dataclasses.replace(wheel("a", "1.0", summary="two"), hashes={}))
    second.upload_time = first.upload_time if sign == "metadata" else "2025-08-06T12:00:00Z"
    assert "has new bytes upstream" in mirror.sync(code=1).stderr
    assert mirror.links()[first.filename].path.read_bytes() == first.data


def test_one_page_of_links(mirror, bucket):
    bucket.upload("cuda12", wheel("jaxlib", "0.4.20+cuda12.cudnn89", ["numpy"]))
    bucket.upload("common", wheel("numpy", "2.0"))
    mirror.settings["upstream"] = f"{bucket.origin}/whl/all.html?token=s3cr3t"
    mirror.pin("jaxlib", "absent", index="cu128")
    runs = [mirror.sync(*flags, code=1) for flags in ([], [], ["--offline"])]
    assert all("absent is not on the upstream" in done.stderr for done in runs)
    assert mirror.releases("cu128") == {"jaxlib==0.4.20+cuda12.cudnn89", "numpy==2.0"}
    assert [request.status for request in bucket.asked(r"(html|/)$")] == [200, 304]
    assert_never_shown(mirror, "s3cr3t", *runs)


def test_a_missing_page_of_links_is_not_a_missing_project(mirror, upstream):
    mirror.settings["upstream"] = f"{upstream.origin}/typo.html"
    mirror.pin("a", "b")
    said = mirror.sync(code=1).stderr
    assert said.count("error:") == 1 and "the page of links is not on the upstream" in said


@pytest.mark.parametrize("names_the_page", [True, False])
def test_a_page_of_links_on_disk(mirror, upstream, tmp_path, names_the_page):
    remote = upstream.add("b", "1.0")
    local = wheel("a", "1.0+x", ["b"]).save(tmp_path / "elsewhere")
    links = (
        f'<a href="../elsewhere/{local.name}"><a href="{upstream.origin}/files/{remote.filename}">'
    )
    page = mirror.write("../vendor/releases.html", links)
    mirror.pin("a")
    mirror.sync("--upstream", page if names_the_page else page.parent)
    assert mirror.releases() == {"a==1.0+x", "b==1.0"}


def test_a_folders_json_of_another_kind_is_passed_over(mirror, tmp_path):
    path = wheel("a", "1.0").save(tmp_path / "simple/a")
    (path.parent / "index.html").write_text(f'<a href="{path.name}">')
    (path.parent / "index.json").write_text('{"info": {}}')
    (tmp_path / "simple/b").write_text("a file with a project's name")
    wheel("b", "1.0").save(tmp_path / "simple")
    mirror.pin("a", "b")
    mirror.sync("--upstream", tmp_path / "simple")
    assert mirror.releases() == {"a==1.0", "b==1.0"}


@pytest.mark.parametrize(("code", "hashed", "as_json"), [(403, True, True), (400, False, False)])
def test_signed_links_that_expire_in_the_queue(mirror, keep, code, hashed, as_json):
    store = keep(SigningStore(lifetime=14))
    store.expired_status, store.has_steady_etag, store.json = code, True, as_json
    for number in range(8):
        store.add(f"p{number}", "1.0", payload=600_000).hashes = None if hashed else {}
    mirror.settings.update(upstream=store.url, jobs=1)
    mirror.pin(*(f"p{number}" for number in range(8)))
    first = mirror.sync("--json")
    assert len(mirror.releases()) == 8
    assert code in {request.status for request in store.asked(WHEELS)}
    store.requests.clear()
    later = [mirror.sync(), mirror.sync("--offline")]
    assert all("no change" in done.stdout for done in later) and not store.asked("/files/")
    next(mirror.root.rglob("p0-*.whl")).unlink()
    assert_never_shown(mirror, store.MARK, first, *later, mirror.sync())
    mirror.assert_whole()


def test_a_link_that_is_refused_however_new_is_an_error(mirror, keep):
    store = keep(SigningStore(lifetime=0))
    store.add("a", "1.0")
    mirror.settings["upstream"] = store.url
    mirror.pin("a")
    done = mirror.sync(code=1)
    assert "signature" in done.stderr and len(store.requests) < 20
    assert_never_shown(mirror, store.MARK, done)


def test_a_file_gets_the_login_of_the_feed_that_listed_it(mirror, upstream):
    def feed(handler):
        path = handler.record.path
        owner = "red" if "red" in path else "blue"
        handler.record.path = re.sub(r"^/\w+(?=/(simple|files)/)", "", path)
        allowed = handler.headers["Authorization"] == basic(f"{owner}:token")
        handler.answer() if allowed else handler.reply(401)

    upstream.fail("", feed)
    upstream.link = lambda dist: f"/0a1b/files/{dist.filename}"
    for name in ("red", "blue"):
        upstream.add(name, "1.0", payload=MB)
        url = upstream.url.replace("//", f"//{name}:token@").replace("/simple", f"/{name}/simple")
        mirror.extra += f"[upstream {name}]\nurl = {url}\nprojects = {name}\n"
    mirror.pin("red", "blue")
    mirror.sync()
    assert {request.status for request in upstream.requests} == {200}


def test_a_login_in_a_link_is_used_and_never_shown(mirror, upstream, keep):
    files = keep(Upstream())
    dist = files.put(upstream.add("a", "1.0"))
    upstream.link = lambda _: f"{files.origin.replace('//', '//ann:s3cr3t@')}/files/{dist.filename}"
    mirror.pin("a")
    assert_never_shown(mirror, "s3cr3t", mirror.sync("--json"))
    assert files.requests[0].headers["Authorization"] == basic("ann:s3cr3t")


def test_a_size_of_zero_is_unknown(mirror, upstream):
    upstream.add("a", "1.0").size = 0
    mirror.pin("a")
    mirror.sync()
    mirror.assert_whole()
    assert mirror.releases() == {"a==1.0"}


def test_a_later_minor_version_of_the_api_is_one_warning(mirror, upstream):
    for name in "ab":
        page = json.loads(upstream.json_page(name, [upstream.add(name, "1.0")]))
        body = json.dumps({**page, "meta": {"api-version": "1.99"}}).encode()
        upstream.fail(f"/simple/{name}/", status(200, {"Content-Type": JSON_TYPE}, body))
    mirror.pin("a", "b")
    assert len(re.findall("warning: .*1.99", mirror.sync().stderr)) == 1
    assert mirror.releases() == {"a==1.0", "b==1.0"}


@pytest.mark.parametrize(
    ("pattern", "hashes", "code"), [("/simple/", None, 1), ("/files/", {}, 1), ("/files/", None, 0)]
)
def test_a_redirect_from_https_to_http(mirror, upstream, keep, authority, pattern, hashes, code):
    secure = keep(Upstream(authority.server_context()))
    secure.put(upstream.add("a", "1.0", payload=MB)).hashes = hashes
    secure.fail(pattern, redirect(upstream.origin))
    mirror.settings.update(upstream=secure.url, ca_bundle=authority.bundle)
    mirror.pin("a")
    assert ("from https to http" in mirror.sync(code=code).stderr) == bool(code)
    assert bool(upstream.asked(f"/simple/|{WHEELS}")) != bool(code)


@pytest.mark.parametrize("given", ["together", "apart", "environment"])
def test_a_client_certificate(mirror, keep, authority, given):
    secure = keep(Upstream(authority.server_context(wants_client=True)))
    secure.add("a", "1.0", payload=MB)
    mirror.settings.update(upstream=secure.url, ca_bundle=authority.bundle)
    mirror.pin("a")
    assert "client_cert" in mirror.sync(code=1).stderr
    mirror.settings["client_cert"] = authority.client
    assert "`client_cert` cannot be used" in mirror.sync(code=1).stderr
    both = mirror.write("both.pem", authority.client.read_text(), authority.client_key.read_text())
    mirror.settings.update(
        client_cert={"together": "both.pem", "apart": authority.client}.get(given),
        client_key=authority.client_key if given == "apart" else None,
    )
    mirror.sync(env={"SSL_CLIENT_CERT": str(both)} if given == "environment" else {})
    assert mirror.releases() == {"a==1.0"}
