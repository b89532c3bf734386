"""Retries, hosts that are down, TLS, proxies, credentials and redirects."""

import contextlib
import email.utils
import json
import re
import time

import pytest
from harness.nginx import free_port, nginx
from harness.proxy import Proxy, basic, dead_port
from harness.replies import WHEELS, endless, hang_up, paced, redirect, silence
from harness.tls import Authority
from harness.upstream import JSON_TYPE, Upstream, status

SECRET = "s3cr3t"


@pytest.fixture
def keep():
    """Closes each server that it is given when the test ends."""
    with contextlib.ExitStack() as stack:
        yield lambda server: stack.enter_context(contextlib.closing(server))


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


def pin_many(mirror, upstream, count, **options):
    for number in range(count):
        upstream.add(f"p{number}", "1.0", **options)
    mirror.pin(*(f"p{number}==1.0" for number in range(count)))


def logins(upstream):
    return {request.headers.get("Authorization") for request in upstream.requests}


def assert_secret_is_kept(mirror, done):
    assert SECRET not in done.stdout + done.stderr
    for path in [*mirror.root.rglob("*"), *mirror.state.rglob("*")]:
        assert path.is_dir() or SECRET.encode() not in path.read_bytes(), path


def test_every_request_names_us(mirror, upstream):
    pin_many(mirror, upstream, 1, payload=600_000)
    mirror.sync()
    assert len(upstream.requests) == 3
    for request in upstream.requests:
        assert re.fullmatch(r"pinwheel/[\d.]+", request.headers["User-Agent"])


@pytest.mark.parametrize("fault", [status(429), status(500), status(503), hang_up, endless(502)])
def test_a_passing_fault_is_retried(mirror, upstream, fault):
    pin_many(mirror, upstream, 1)
    upstream.fail("/simple/", fault, times=1)
    upstream.fail(WHEELS, fault, times=1)
    mirror.settings["retries"] = 1
    mirror.sync()
    assert mirror.releases() == {"p0==1.0"}


def test_many_requests_that_each_fail_once_are_not_an_outage(mirror, upstream):
    pin_many(mirror, upstream, 40)
    for number in range(40):
        upstream.fail(f"/simple/p{number}/", status(503), times=1)
    mirror.settings["retries"] = 1
    mirror.sync()
    assert len(mirror.releases()) == 40


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_honoured(mirror, upstream, as_date):
    pin_many(mirror, upstream, 1)
    times = []

    def busy(handler):
        times.append(int(time.time()) + 2)
        wait = email.utils.formatdate(times[0], usegmt=True) if as_date else 2
        handler.reply(429, headers={"Retry-After": wait})

    upstream.fail("/simple/", busy, times=1)
    upstream.fail("/simple/", lambda handler: (times.append(time.time()), handler.answer()))
    mirror.settings["retries"] = 1
    mirror.sync()
    assert times[1] >= times[0]


def test_a_retry_after_past_the_limit_ends_the_run(mirror, upstream):
    pin_many(mirror, upstream, 1)
    upstream.fail("/simple/", status(503, {"Retry-After": 86400}))
    mirror.settings["retries"] = 5
    assert re.search("Retry-After.*limit of 300", mirror.sync(code=1).stderr)
    assert len(upstream.requests) == 1


@pytest.mark.parametrize(
    ("code", "words", "requests"),
    [(403, "access denied", 1), (404, "not found", 1), (500, "server error", 2)],
)
def test_statuses_are_told_apart(mirror, upstream, code, words, requests):
    pin_many(mirror, upstream, 2)
    upstream.fail("/files/p0", status(code))
    mirror.settings["retries"] = 1
    assert re.search(f"error: .*p0-1.0.*HTTP {code}, {words}", mirror.sync(code=1).stderr)
    assert len(upstream.asked("/files/p0")) == requests
    assert mirror.releases() == {"p1==1.0"}


def test_the_timeout_is_no_total(mirror, upstream):
    pin_many(mirror, upstream, 1, payload=25_000)
    upstream.fail(WHEELS, paced(1000, 0.1))
    mirror.settings["timeout"] = 2
    mirror.sync()
    assert len(upstream.asked(WHEELS)) == 1


def test_a_refused_connection_is_reported_once(mirror, upstream):
    pin_many(mirror, upstream, 100)
    with dead_port() as holder:
        origin = f"http://127.0.0.1:{holder.getsockname()[1]}"
        mirror.settings.update(upstream=f"{origin}/simple/", retries=2)
        stderr = mirror.sync(code=1).stderr
    assert stderr.count(f"cannot reach {origin}") == 1
    assert stderr.count("retrying") <= 2


@pytest.mark.parametrize("fault", [status(503), silence, hang_up])
def test_a_host_that_fails_everything_is_given_up_on(mirror, upstream, fault):
    pin_many(mirror, upstream, 200)
    upstream.fail("", fault)
    mirror.settings.update(retries=2, timeout=1)
    assert mirror.sync(code=1).stderr.count(f"cannot reach {upstream.origin}") == 1
    assert len(upstream.requests) < 100


def test_a_host_that_is_down_does_not_hold_up_another(mirror, upstream):
    upstream.add("a", "1.0")
    mirror.pin("a==1.0", *(f"lost-{number}" for number in range(20)))
    with dead_port() as holder:
        url = f"http://127.0.0.1:{holder.getsockname()[1]}/"
        mirror.extra = f"[upstream lost]\nurl = {url}\nprojects = lost-*\n"
        mirror.sync(code=1)
    assert mirror.releases() == {"a==1.0"}


def test_no_more_connections_than_jobs(mirror, upstream):
    pin_many(mirror, upstream, 20, payload=600_000)
    clients = set()
    upstream.fail("", lambda handler: (clients.add(handler.client_address), handler.answer()))
    mirror.settings["jobs"] = 3
    mirror.sync()
    assert 2 <= len(clients) <= 3


def test_http2_shares_a_connection_but_not_for_downloads(mirror, upstream, tmp_path, authority):
    pin_many(mirror, upstream, 30, payload=600_000)
    for dist in upstream.dists.values():
        dist.save(tmp_path / "site/files").with_suffix(".whl.metadata").write_bytes(dist.metadata)
        page = tmp_path / f"site/simple/{dist.project}/index.json"
        page.parent.mkdir(parents=True)
        page.write_bytes(upstream.json_page(dist.project, [dist]))
    port = free_port()
    site = f"""
        log_format links escape=json '["$connection", "$server_protocol", "$request_uri"]';
        server {{
            listen 127.0.0.1:{port} ssl http2;
            ssl_certificate {authority.certificate}; ssl_certificate_key {authority.key};
            access_log links.log links;
            root {tmp_path}/site; index index.json; types {{ {JSON_TYPE} json; }}
        }}"""
    url = f"https://127.0.0.1:{port}/simple/"
    mirror.settings.update(upstream=url, ca_bundle=authority.bundle, jobs=4)
    with nginx(tmp_path / "nginx", site, port):
        mirror.sync()
    rows = [json.loads(line) for line in (tmp_path / "nginx/links.log").read_text().splitlines()]
    assert {(row[1]) for row in rows if not row[2].endswith(".whl")} == {"HTTP/2.0"}
    assert len({row[0] for row in rows if not row[2].endswith(".whl")}) == 1
    assert 2 <= len({row[0] for row in rows if row[2].endswith(".whl")}) <= 4
    mirror.assert_whole()


def test_rate_limit_covers_all_connections(mirror, upstream):
    pin_many(mirror, upstream, 4, payload=300_000)
    mirror.settings["rate_limit"] = 1_000_000
    start = time.monotonic()
    mirror.sync()
    assert time.monotonic() - start > 1


def test_tls_is_verified(mirror, keep, authority):
    secure = keep(Upstream(authority.server_context()))
    pin_many(mirror, secure, 1)
    mirror.settings.update(upstream=secure.url, retries=5)
    stderr = mirror.sync(code=1).stderr
    assert "certificate" in stderr and "ca_bundle" in stderr and "retrying" not in stderr
    assert secure.requests == []
    mirror.settings["ca_bundle"] = authority.bundle
    mirror.sync()
    assert mirror.releases() == {"p0==1.0"}


def test_a_certificate_for_another_host_is_refused(mirror, keep, tmp_path):
    authority = Authority(tmp_path / "authority", address="127.0.0.2")
    secure = keep(Upstream(authority.server_context()))
    pin_many(mirror, secure, 1)
    mirror.settings.update(upstream=secure.url, ca_bundle=authority.bundle)
    assert "certificate" in mirror.sync(code=1).stderr
    assert secure.requests == []


@pytest.mark.parametrize("tls", [False, True])
def test_proxy_covers_pages_metadata_wheels_and_redirects(mirror, keep, authority, tls):
    proxy = keep(Proxy(login=f"ann:{SECRET}"))
    pages, files = (keep(Upstream(authority.server_context() if tls else None)) for _ in range(2))
    pin_many(mirror, pages, 1, payload=600_000)
    files.dists = pages.dists
    pages.fail("/files/", redirect(proxy.hide(files)))
    mirror.settings.update(upstream=f"{proxy.hide(pages)}/simple/", ca_bundle=authority.bundle)
    assert "cannot reach" in mirror.sync(code=1).stderr

    mirror.settings["proxy"] = f"http://bob:{SECRET}@{proxy.address}"
    done = mirror.sync(code=1)
    assert "HTTP 407" in done.stderr
    assert_secret_is_kept(mirror, done)

    mirror.settings["proxy"] = f"http://ann:{SECRET}@{proxy.address}"
    assert_secret_is_kept(mirror, mirror.sync(env={"no_proxy": "*"}))
    assert mirror.releases() == {"p0==1.0"}
    assert len(files.requests) == 2
    assert not any("Proxy-Authorization" in request.headers for request in files.requests)


@pytest.mark.parametrize("by_netrc", [False, True])
def test_credentials_go_only_to_their_origin(mirror, upstream, keep, by_netrc):
    pin_many(mirror, upstream, 2, payload=600_000)
    other = keep(Upstream())
    other.dists = upstream.dists
    upstream.fail("/files/p0", redirect(other.origin))
    upstream.fail("/files/p1", redirect(upstream.origin), times=1)
    if by_netrc:
        entry = f"machine 127.0.0.1 login ann password {SECRET}@"
        mirror.settings["netrc"] = mirror.write("netrc", entry)
    else:
        mirror.settings["upstream"] = upstream.url.replace("//", f"//ann:{SECRET}%40@")
    assert_secret_is_kept(mirror, mirror.sync())
    assert logins(upstream) == {basic(f"ann:{SECRET}@")}
    assert logins(other) == {None}


def test_a_missing_netrc_file_is_named(mirror, upstream):
    pin_many(mirror, upstream, 1)
    mirror.settings["netrc"] = "absent"
    assert f"warning: netrc: cannot read {mirror.folder}/absent" in mirror.sync().stderr


@pytest.mark.parametrize("pattern", ["/simple/", WHEELS])
@pytest.mark.parametrize("code", [401, 503])
def test_a_failure_shows_no_credentials(mirror, upstream, pattern, code):
    pin_many(mirror, upstream, 1)
    upstream.fail(pattern, status(code))
    mirror.settings.update(upstream=upstream.url.replace("//", f"//{SECRET}@"), retries=1)
    done = mirror.sync(code=1)
    assert f"HTTP {code}" in done.stderr
    assert_secret_is_kept(mirror, done)


def test_a_signed_redirect_is_not_shown(mirror, upstream):
    pin_many(mirror, upstream, 1)
    upstream.fail(WHEELS, status(302, {"Location": f"/gone?token={SECRET}"}))
    done = mirror.sync(code=1)
    assert "HTTP 404" in done.stderr
    assert_secret_is_kept(mirror, done)


def test_redirects_have_a_limit(mirror, upstream):
    pin_many(mirror, upstream, 1)
    upstream.fail(WHEELS, redirect(upstream.origin), times=11)
    assert "redirects than the limit of 10" in mirror.sync(code=1).stderr
    upstream.fail(WHEELS, redirect(upstream.origin), times=10)
    mirror.sync()
