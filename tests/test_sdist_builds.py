"""With `sdists = yes`, an sdist builds from the mirror alone."""

import base64
import io
import tarfile

from harness.clients import pip_install, uv_install
from harness.mirror import INDEX
from harness.upstream import status
from harness.wheels import Dist, make_metadata, wheel


def source(name, pyproject=None, static=True):
    members = {"PKG-INFO": make_metadata(name, "1").replace(b"2.2", b"2.2" if static else b"1.1")}
    members["example/pyproject.toml"] = b"build-system.requires = ['not-this']"
    if pyproject is not None:
        members["pyproject.toml"] = pyproject.encode()
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for path, content in members.items():
            member = tarfile.TarInfo(f"{name}-1/{path}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return Dist(name, "1", f"{name}-1.tar.gz", buffer.getvalue(), None)


def requiring(*requirements):
    return f"[build-system]\nrequires = {list(requirements)}\nbuild-backend = 'maker'\n"


def backend_for(dist):
    encoded = base64.b64encode(dist.data)
    code = f"""import base64, pathlib
def build_wheel(folder, *args, **options):
    pathlib.Path(folder, {dist.filename!r}).write_bytes(base64.b64decode({encoded}))
    return {dist.filename!r}
"""
    return {"maker.py": code.encode()}


def codes(mirror, code=0):
    return [problem["code"] for problem in mirror.json("sync", code=code)["problems"]]


def test_pip_and_uv_build_from_the_mirror_alone(mirror, upstream):
    upstream.put(source("app", requiring("backend<2", "win; os_name == 'nt'")))
    upstream.add("backend", "1", ["helper"], members=backend_for(wheel("app", "1")))
    upstream.add("backend", "2")
    upstream.put(source("backend", requiring("backend", "tool")))
    upstream.add("helper", "1")
    upstream.add("tool", "1")
    mirror.pin("app", "backend==2", sdists="yes", keep=1)
    assert codes(mirror) == []
    assert mirror.releases() == {"app==1", "backend==1", "backend==2", "helper==1", "tool==1"}
    assert "to build" in mirror.run("why", INDEX, "helper").stdout
    assert codes(mirror) == []
    upstream.close()
    assert pip_install(mirror.url(), "app") == uv_install(mirror.url(), "app") == {"app==1"}


def test_setuptools_stands_in_and_the_warning_can_be_allowed_for_one_project(mirror, upstream):
    upstream.put(source("a", static=False))
    upstream.put(source("b", "[tool.lint]", static=False))
    upstream.add("setuptools", "80")
    mirror.pin("a", "b", sdists="yes", allow="unknown-dependencies:a")
    (problem,) = mirror.json("sync")["problems"]
    assert (problem["code"], problem["subject"]) == ("unknown-dependencies", "b")
    assert mirror.releases() == {"a==1", "b==1", "setuptools==80"}


def test_a_build_that_cannot_be_served_is_told(mirror, upstream):
    upstream.put(source("a", requiring("absent")))
    upstream.put(source("b", "not toml"))
    upstream.put(source("c", requiring()))
    mirror.pin("a", "b", "c", sdists="yes")
    assert codes(mirror) == ["needs-build"] * 2
    assert mirror.releases() == {"a==1", "b==1", "c==1"}
    upstream.add("absent", "1")
    upstream.fail("/files/absent", status(500))
    assert "fetch-failed" in codes(mirror, 1)
