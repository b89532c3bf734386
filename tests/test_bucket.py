"""Publishing to a real object store, and serving from it."""

import hashlib
import json
import os
import shutil
import subprocess
import urllib.error
import urllib.request
from types import SimpleNamespace

import pytest
from harness import tree
from harness.clients import pip_install, uv_install
from harness.mirror import INDEX, SOURCE, cron_environment
from harness.nginx import free_port, nginx, wait_for_port
from harness.publishing import RCLONE, aim, contents, wrap_rclone
from harness.replies import wait_until
from harness.upstream import JSON_TYPE
from harness.wheels import wheel

USER, PASSWORD = "test-user", "test-password"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(url, **options):
    try:
        reply = DIRECT.open(urllib.request.Request(url, **options))
    except urllib.error.HTTPError as refusal:
        reply = refusal
    with reply:
        return SimpleNamespace(status=reply.status, headers=reply.headers, body=reply.read())


@pytest.fixture
def store(tmp_path):
    """MinIO on loopback, with no bucket yet."""
    if not (shutil.which("minio") and RCLONE):
        assert os.environ.get("PINWHEEL_REQUIRE_MINIO") != "1", "minio or rclone is missing"
        pytest.skip("needs rclone, and minio (conda-forge: minio-server) on the PATH")
    port = free_port()
    address = f"127.0.0.1:{port}"
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    environment |= {"MINIO_ROOT_USER": USER, "MINIO_ROOT_PASSWORD": PASSWORD}
    environment |= {f"MINIO_{name}": "off" for name in ("UPDATE", "BROWSER", "CALLHOME_ENABLE")}
    command = ["minio", "server", "--quiet", "--address", address, tmp_path / "minio"]
    with subprocess.Popen(command, env=environment) as server:
        try:
            wait_for_port(port, server)
            wait_until(lambda: fetch(f"http://{address}/minio/health/cluster").status == 200)
            remote = f":s3,provider=Minio,env_auth=false,endpoint='http://{address}'"
            remote += f",access_key_id={USER},secret_access_key={PASSWORD},upload_cutoff=5Mi"
            yield SimpleNamespace(address=address, to=f"{remote}:bucket/whl")
        finally:
            server.kill()


def let_anyone_read(store):
    rule = {"Effect": "Allow", "Principal": {"AWS": ["*"]}, "Action": ["s3:GetObject"]}
    rule["Resource"] = ["arn:aws:s3:::bucket/*"]
    policy = json.dumps({"Version": "2012-10-17", "Statement": [rule]}).encode()
    command = ["curl", "-fsS", "-X", "PUT", "--aws-sigv4", "aws:amz:us-east-1:s3"]
    command += ["--user", f"{USER}:{PASSWORD}", "--data-binary", policy]
    command += ["-H", f"x-amz-content-sha256: {hashlib.sha256(policy).hexdigest()}"]
    command += [f"http://{store.address}/bucket?policy="]
    subprocess.run(command, check=True, env=cron_environment())


def download(store, folder):
    subprocess.run([RCLONE, "-q", "sync", store.to, folder], check=True, env=cron_environment())
    return contents(folder)


def check_bucket_site(origin, dist):
    index = f"{origin}/{INDEX}/"
    for installer in (pip_install, uv_install):
        assert installer(index, "torch") == {"torch==2.9.0+cu130", "large==1.0", "small==1.0"}
    for accept, kind in [(JSON_TYPE, JSON_TYPE), ("*/*", "text/html; charset=utf-8")]:
        page = fetch(f"{index}torch/", headers={"Accept": accept})
        assert page.headers["Content-Type"] == kind
        assert page.headers["Cache-Control"] == "public, max-age=60"
        assert page.headers.get_all("Vary") == ["Accept, Accept-Encoding"]
    metadata = fetch(f"{origin}/packages/{dist.sha256[:2]}/{dist.sha256}/{dist.filename}.metadata")
    assert metadata.body == dist.metadata
    assert metadata.headers["Content-Type"] == "text/plain; charset=utf-8"
    for path in ("/", f"/browse/{INDEX}/", f"/{INDEX}/?acl"):
        assert fetch(origin + path).headers["Content-Type"].startswith("text/html")
    assert fetch(f"{index}absent/").status == 404
    assert fetch(index, method="DELETE").status == 405


def test_a_bucket_from_a_killed_publish_to_an_install(mirror, upstream, store, tmp_path):
    torch = upstream.add("torch", "2.9.0+cu130", ["large", "small"])
    large = upstream.add("large", "1.0", payload=11 * 1024 * 1024)
    upstream.add("small", "1.0")
    mirror.pin("torch")
    mirror.sync()
    aim(mirror, store.to)
    kill_after_a_page = '"$RCLONE" "$@" || exit; case "$*" in *text/html*) kill -9 $PPID; esac'
    mirror.run("publish", env=wrap_rclone(tmp_path / "bin", kill_after_a_page), code=-9)
    half = download(store, tmp_path / "copy")
    tree.assert_whole(tmp_path / "copy" / INDEX)
    assert f"{INDEX}/large/index.html" in half
    assert f"{INDEX}/torch/index.html" not in half

    let_anyone_read(store)
    key = f"packages/{large.sha256[:2]}/{large.sha256}/{large.filename}"
    stored = fetch(f"http://{store.address}/bucket/whl/{key}", method="HEAD").headers
    assert stored["ETag"].endswith('-3"')  # three parts
    assert stored["Content-Type"] == "application/octet-stream"
    assert stored["Cache-Control"] == "public, max-age=31536000, immutable"
    before = tree.fingerprint(tmp_path / "minio/bucket/whl/packages")
    mirror.run("publish")
    assert download(store, tmp_path / "copy") == contents(mirror.root)
    assert before and tree.fingerprint(tmp_path / "minio/bucket/whl/packages") == before

    port = free_port()
    site = (SOURCE / "config/nginx-bucket.conf").read_text()
    site = site.replace("listen 80;", f"listen 127.0.0.1:{port};")
    site = site.replace("store.example.org:9000", store.address)
    with nginx(tmp_path / "nginx", site, port) as origin:
        check_bucket_site(origin, torch)
        record = next((tmp_path / "copy").glob(".pinwheel-published-*")).name
        for path in (record, f"%2E{record[1:]}"):
            assert fetch(f"{origin}/{path}").status == 404

    mirror.pin("small")
    mirror.block("torch")
    mirror.sync()
    mirror.run("gc", "--older-than", "0")
    assert download(store, tmp_path / "copy") == contents(mirror.root)
    assert not list((tmp_path / "copy").rglob("torch-*"))


def test_an_add_asks_a_bucket_only_about_what_it_sends(mirror, store, tmp_path):
    aim(mirror, store.to)
    mirror.indexes[INDEX] = {}
    log = tmp_path / "commands"
    environment = wrap_rclone(tmp_path / "bin", f'echo "$*" >>{log}; exec "$RCLONE" "$@"')
    for name in ("old", "new"):
        log.write_text("")
        mirror.run("add", INDEX, wheel(name, "1").save(tmp_path), env=environment)
        assert ("--fast-list" in log.read_text()) == (name == "old")
    assert download(store, tmp_path / "copy") == contents(mirror.root)
