"""Retries, hosts that are down, TLS, proxies, credentials and redirects."""

import contextlib
import email.utils
import gzip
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


@contextlib.contextmanager
def over_http2(mirror, upstream, folder, authority, limit=""):
    """nginx serves what `upstream` has. Gives a function that reads its log."""
    for dist in upstream.dists.values():
        dist.save(folder / "site/files").with_suffix(".whl.metadata").write_bytes(dist.metadata)
        page = folder / f"site/simple/{dist.project}/index.json"
        page.parent.mkdir(parents=True)
        page.write_bytes(upstream.json_page(dist.project, [dist]))
    port = free_port()
    site = f"""
        log_format links escape=json '["$connection", "$server_protocol", "$request_uri", $status]';
        {limit}
        server {{
            listen 127.0.0.1:{port} ssl http2;
            ssl_certificate {authority.certificate}; ssl_certificate_key {authority.key};
            access_log links.log links;
            root {folder}/site; types {{ {JSON_TYPE} json; }}
            location /simple/ {{ try_files ${{uri}}index.json =404; }}
        }}"""
    url = f"https://127.0.0.1:{port}/simple/"
    mirror.settings.update(upstream=url, ca_bundle=authority.bundle)
    log = folder / "nginx/links.log"
    with nginx(folder / "nginx", site, port):
        yield lambda: [json.loads(line) for line in log.read_text().splitlines()]


@pytest.mark.parametrize("code", [429, 503])
def test_a_rate_limit_with_no_retry_after(mirror, upstream, tmp_path, authority, code):
    pin_many(mirror, upstream, 12)
    mirror.settings["retries"] = 2
    limit = f"""limit_req_zone $server_port zone=all:1m rate=5r/s;
        limit_req zone=all; limit_req_status {code};"""
    with over_http2(mirror, upstream, tmp_path, authority, limit) as read_log:
        mirror.sync()
    assert len(mirror.releases()) == 12
    refused = [row for row in read_log() if row[3] == code]
    assert refused and (code == 503 or len(refused) < 30)


def test_one_job_makes_one_request_at_a_time(mirror, upstream, tmp_path, authority):
    pin_many(mirror, upstream, 2)
    mirror.settings["jobs"] = 1
    limit = """limit_conn_zone $server_port zone=all:1m; limit_conn all 1;
        map $request_uri $rate { ~/simple/p 400; default 0; } limit_rate $rate;"""
    with over_http2(mirror, upstream, tmp_path, authority, limit) as read_log:
        mirror.sync()
    assert {row[3] for row in read_log()} == {200}


def test_a_host_that_refuses_everything_as_too_many_is_given_up_on(mirror, upstream):
    pin_many(mirror, upstream, 200)
    upstream.fail("", status(429))
    mirror.settings["retries"] = 2
    assert mirror.sync(code=1).stderr.count(f"cannot reach {upstream.origin}") == 1
    assert len(upstream.requests) < 40


def test_http2_shares_a_connection_but_not_for_downloads(mirror, upstream, tmp_path, authority):
    pin_many(mirror, upstream, 30, payload=600_000)
    mirror.settings["jobs"] = 4
    with over_http2(mirror, upstream, tmp_path, authority) as read_log:
        mirror.sync()
    rows = read_log()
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


@pytest.mark.parametrize(
    "name", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT"]
)
def test_the_environment_names_authorities(mirror, keep, authority, tmp_path, name):
    secure = keep(Upstream(authority.server_context()))
    pin_many(mirror, secure, 1)
    env = {"PIP_CERT": str(tmp_path / "stale"), name: str(authority.bundle)}
    mirror.settings.update(upstream=secure.url, ca_bundle=Authority(tmp_path / "other").bundle)
    assert "certificate" in mirror.sync(code=1, env=env).stderr
    del mirror.settings["ca_bundle"]
    said = mirror.sync(env=env).stderr
    assert ("PIP_CERT is ignored" in said) == (name != "PIP_CERT")
    assert mirror.releases() == {"p0==1.0"}


@pytest.mark.parametrize("name", ["HTTP_PROXY", "http_proxy", "ALL_PROXY"])
def test_the_environment_names_a_proxy(mirror, upstream, keep, name):
    proxy = keep(Proxy())
    pin_many(mirror, upstream, 1)
    origin = proxy.hide(upstream)
    mirror.settings["upstream"] = f"{origin}/simple/"
    env = {name: f"http://{proxy.address}"}
    for exempt in ("127.0.0.1", f"a.example, {origin.removeprefix('http://')}"):
        assert "cannot reach" in mirror.sync(code=1, env={**env, "NO_PROXY": exempt}).stderr
    mirror.sync(env=env)
    assert mirror.releases() == {"p0==1.0"}


def test_the_environment_names_a_netrc_file_as_editors_save_it(mirror, upstream):
    pin_many(mirror, upstream, 1)
    token = "t" * 6000
    netrc = mirror.write("netrc", f"\ufeffmachine 127.0.0.1\r\n login ann\r\n password {token}\r")
    mirror.sync(env={"NETRC": str(netrc)})
    assert logins(upstream) == {basic(f"ann:{token}")}


@pytest.mark.parametrize("encoding", ["aws-chunked", "UTF-8", "gzip,aws-chunked"])
def test_an_unknown_content_encoding_is_ignored(mirror, upstream, encoding):
    def mislabel(handler):
        del handler.headers["Accept-Encoding"]
        code, body, headers = handler.normal_reply()
        packs = "gzip" in encoding and not handler.record.path.endswith(".whl")
        body = gzip.compress(body) if packs else body
        handler.reply(code, body, {**headers, "Content-Encoding": encoding})

    pin_many(mirror, upstream, 1, payload=600_000)
    upstream.fail("", mislabel)
    mirror.sync()
    assert mirror.releases() == {"p0==1.0"}
    assert len(upstream.asked(WHEELS)) == 1


def test_a_gateways_cookie_is_sent_back(mirror, upstream):
    def gateway(handler):
        if handler.headers["Cookie"] == "pass=1":
            return handler.answer()
        return handler.reply(
            302, headers={"Location": handler.path, "Set-Cookie": "pass=1; Path=/"}
        )

    pin_many(mirror, upstream, 1)
    upstream.fail("", gateway)
    mirror.sync()
    assert [request.status for request in upstream.requests] == [302, 200, 200]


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
