"""The site file in config/, under real nginx and real installers."""

import gzip
import http.client
import json
import sys
import venv
from types import SimpleNamespace

import pytest
from harness.clients import (
    client_environment,
    install,
    installed_in,
    pip_install,
    run_client,
    uv_install,
)
from harness.mirror import INDEX, SOURCE, Mirror
from harness.nginx import free_port, nginx
from harness.upstream import JSON_TYPE, Upstream

OLD_NAME = "nvidia-cublas-cu13==13.0.0.19"
SYSTEM_PIP = ["/usr/bin/python3", "-m", "pip"]
PROJECT = f"""
[project]
name = "app"
version = "1"
requires-python = ">=3.10"
dependencies = ["{OLD_NAME}"]
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    upstream = Upstream()
    upstream.add("nvidia-cublas", "13.0.0.19")
    dist = upstream.add("torch", "2.9.0+cu130")
    mirror = Mirror(folder / "mirror", upstream.url)
    mirror.pin(OLD_NAME, "torch")
    mirror.sync()
    upstream.close()
    port = free_port()
    text = (SOURCE / "config/nginx.conf").read_text()
    text = text.replace("listen 80;", f"listen 127.0.0.1:{port};")
    text = text.replace("/srv/pinwheel/public", str(mirror.root))
    wheel_path = f"/packages/{dist.sha256[:2]}/{dist.sha256}/{dist.filename.replace('+', '%2B')}"
    with nginx(folder / "nginx", text, port) as origin:
        yield SimpleNamespace(
            root=mirror.root,
            port=port,
            index=f"{origin}/{INDEX}/",
            log=folder / "nginx/access.log",
            dist=dist,
            wheel_path=wheel_path,
        )


def get(site, path, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", site.port)
    connection.request("GET", path, headers={k.replace("_", "-"): v for k, v in headers.items()})
    reply = connection.getresponse()
    reply.body = reply.read()
    connection.close()
    return reply


def system_pip(index, folder):
    if run_client([*SYSTEM_PIP, "--version"]).returncode:
        pytest.skip("the system's Python has no pip")
    return install([*SYSTEM_PIP, "install", "--no-cache-dir"], index, OLD_NAME)


def install_project(tool, settings, folder):
    """Both tools then know of no index but the one in `settings`, and look for no updates."""
    (folder / "pyproject.toml").write_text(PROJECT + settings)
    venv.create(folder / ".venv", symlinks=True)
    environment = client_environment() | {
        "HOME": str(folder),
        "VIRTUAL_ENV": str(folder / ".venv"),
        "POETRY_KEYRING_ENABLED": "false",
        "PDM_CHECK_UPDATE": "false",
        "PDM_IGNORE_STORED_INDEX": "true",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.null.Keyring",
    }
    done = run_client([sys.executable, "-m", tool, "install"], cwd=folder, env=environment)
    assert done.returncode == 0, done.stdout + done.stderr
    return installed_in(next(folder.glob(".venv/lib/*/site-packages")))


def poetry(index, folder):
    source = f'[[tool.poetry.source]]\nname = "mirror"\nurl = "{index}"\npriority = "primary"\n'
    return install_project("poetry", f"[tool.poetry]\npackage-mode = false\n{source}", folder)


def pdm(index, folder):
    source = f'[[tool.pdm.source]]\nname = "pypi"\nurl = "{index}"\n'
    return install_project("pdm", f"[tool.pdm]\ndistribution = false\n{source}", folder)


def newest_pip(index, folder):
    return pip_install(index, OLD_NAME)


def uv(index, folder):
    return uv_install(index, OLD_NAME)


@pytest.mark.parametrize("client", [system_pip, newest_pip, uv, poetry, pdm])
def test_installs_a_renamed_package(site, tmp_path, client):
    before = len(site.log.read_text())
    assert client(site.index, tmp_path) == {OLD_NAME, "nvidia-cublas==13.0.0.19"}
    get(site, "/")  # nginx has one process, so by its answer the client's requests are logged
    log = site.log.read_text()[before:]
    assert f"200 /{INDEX}/nvidia-cublas-cu13/ {JSON_TYPE}" in log
    if client is not system_pip:  # before 23.2, pip does not know `core-metadata`
        assert ".whl.metadata text/plain" in log


@pytest.mark.parametrize(
    ("accept", "name"),
    [
        (f"{JSON_TYPE}, text/html;q=0.01", "index.json"),
        ("application/vnd.pypi.simple.latest+json", "index.json"),
        (f"{JSON_TYPE};q=0.5", "index.json"),
        (f"{JSON_TYPE}; q=0, text/html", "index.html"),
        ("application/vnd.pypi.simple.v1+html", "index.html"),
        ("*/*", "index.html"),
    ],
)
@pytest.mark.parametrize("page", [INDEX, f"{INDEX}/torch"])
def test_pages_are_negotiated(site, accept, name, page):
    plain = get(site, f"/{page}/", Accept=accept)
    packed = get(site, f"/{page}/", Accept=accept, Accept_Encoding="gzip")
    assert packed.body == (site.root / page / f"{name}.gz").read_bytes()
    assert plain.body == gzip.decompress(packed.body) == (site.root / page / name).read_bytes()
    for reply in (plain, packed):
        kind = JSON_TYPE if name == "index.json" else "text/html; charset=utf-8"
        assert reply.headers["Content-Type"] == kind
        assert reply.headers["Vary"] == "Accept, Accept-Encoding"
        assert reply.headers["Cache-Control"] == "public, max-age=60"
    again = get(site, f"/{page}/", Accept=accept, If_None_Match=plain.headers["ETag"])
    assert again.status == 304


def test_a_request_through_a_proxy_gets_the_packed_page(site):
    reply = get(site, f"/{INDEX}/torch/", Accept_Encoding="gzip", Via="1.1 cache.example")
    assert reply.body == (site.root / INDEX / "torch/index.html.gz").read_bytes()


def test_files_are_cached_for_ever(site):
    whole = get(site, site.wheel_path, Accept_Encoding="gzip")
    metadata = get(site, f"{site.wheel_path}.metadata")
    assert (whole.body, metadata.body) == (site.dist.data, site.dist.metadata)
    assert whole.headers["Content-Type"] == "application/octet-stream"
    assert metadata.headers["Content-Type"] == "text/plain; charset=utf-8"
    assert "immutable" in whole.headers["Cache-Control"]
    assert get(site, site.wheel_path, Range="bytes=2-9").body == site.dist.data[2:10]


def test_what_is_not_served_is_404_and_is_not_cached(site):
    (site.root / ".hidden").write_text("x")
    (site.root / "packages/.hidden").write_text("x")
    folders = ["/nightly/", "/packages/", site.wheel_path.rpartition("/")[0] + "/"]
    for path in [f"/{INDEX}/absent/", "/packages/x.whl", "/.hidden", "/packages/.hidden", *folders]:
        reply = get(site, path, Accept=JSON_TYPE)
        assert (path, reply.status, reply.headers["Cache-Control"]) == (path, 404, None)


def test_redirects_are_relative(site):
    reply = get(site, f"/{INDEX}/torch")
    assert (reply.status, reply.headers["Location"]) == (301, f"/{INDEX}/torch/")
    assert json.loads(get(site, reply.headers["Location"], Accept=JSON_TYPE).body)["files"]


def test_pages_for_people(site):
    assert get(site, "/", Accept=JSON_TYPE).body == (site.root / "index.html").read_bytes()
    stylesheet = next(site.root.glob("browse/**/*.css")).relative_to(site.root)
    assert get(site, f"/{stylesheet}").headers["Content-Type"].startswith("text/css")
