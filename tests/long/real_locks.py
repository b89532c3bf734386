"""Plans real locks against a loopback upstream that lists their files.

Usage: PYTHONPATH=tests python tests/long/real_locks.py LOCK...

For a uv.lock, which needs its pyproject.toml beside it, and for a pylock.toml, the files chosen for
each target must be those of uv's own export, as `packaging` reads its markers and tags.
"""

import hashlib
import shutil
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote

import tomllib
from harness.clients import UV, client_environment, run_client
from harness.mirror import INDEX, Mirror
from harness.upstream import Upstream
from harness.wheels import Dist, make_metadata, normalize
from packaging import tags
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename

MINORS = (10, 12, 13)
# For each platform: its tags, and sys_platform, platform_system, platform_machine and os_name.
PLATFORMS = {
    f"manylinux_2_28_{machine}": (
        [f"manylinux_2_{glibc}_{machine}" for glibc in range(5, 29)]
        + [f"{old}_{machine}" for old in ("manylinux1", "manylinux2010", "manylinux2014", "linux")],
        ("linux", "Linux", machine, "posix"),
    )
    for machine in ("x86_64", "aarch64")
} | {
    "win_amd64": (["win_amd64"], ("win32", "Windows", "AMD64", "nt")),
    "macosx_14_0_arm64": (
        list(tags.mac_platforms((14, 0), "arm64")),
        ("darwin", "Darwin", "arm64", "posix"),
    ),
}


def wheels_of(package):
    for file in package.get("wheels", package.get("files", [])):
        name = file.get("file") or unquote(file["url"].rsplit("/")[-1])
        digest = file.get("hash", "").removeprefix("sha256:") or file.get("hashes", {}).get(
            "sha256"
        )
        if name.endswith(".whl"):
            yield name, digest or hashlib.sha256(name.encode()).hexdigest()


def fill(upstream, lock):
    for package in lock.get("package", lock.get("packages")):
        for name, digest in wheels_of(package):
            project, version = normalize(package["name"]), name.split("-")[1]
            metadata = make_metadata(project, version)
            upstream.put(Dist(project, version, name, b"", metadata, hashes={"sha256": digest}))


def exports(path, upstream, folder):
    """uv's export with no extra, and with each one."""
    if path.name != "uv.lock":
        return [tomllib.loads(path.read_text())]
    for name in ("uv.lock", "pyproject.toml"):
        shutil.copy(path.with_name(name), folder)
    project = tomllib.loads(path.with_name("pyproject.toml").read_text())["project"]
    command = [UV, "export", "--frozen", "--offline", "--all-groups", "--format", "pylock.toml"]
    env = {**client_environment(), "UV_DEFAULT_INDEX": upstream.url, "UV_PYTHON": sys.executable}
    choices = [[], *(["--extra", extra] for extra in project.get("optional-dependencies", []))]
    runs = [run_client([*command, *more], cwd=folder, env=env, check=True) for more in choices]
    return [tomllib.loads(run.stdout) for run in runs]


def expected(pylocks, platform, minor):
    platform_tags, values = PLATFORMS[platform]
    usable = {*tags.cpython_tags((3, minor), [f"cp3{minor}"], platform_tags)}
    usable |= {*tags.compatible_tags((3, minor), f"cp3{minor}", platform_tags)}
    names = ("sys_platform", "platform_system", "platform_machine", "os_name")
    environment = dict(zip(names, values, strict=True))
    environment |= {"python_version": f"3.{minor}", "python_full_version": f"3.{minor}.9"}
    return {
        name
        for pylock in pylocks
        for package in pylock["packages"]
        if "marker" not in package or Marker(package["marker"]).evaluate(environment)
        for name, _ in wheels_of(package)
        if parse_wheel_filename(name)[3] & usable
    }


def check(path, upstream, folder):
    fill(upstream, tomllib.loads(path.read_text()))
    is_uvs = path.name == "uv.lock" or path.name.startswith("pylock")
    pylocks = exports(path, upstream, folder) if is_uvs else None
    for platform in PLATFORMS:
        for minor in MINORS if is_uvs else MINORS[:1]:
            mirror = Mirror(folder / f"{platform}-{minor}", upstream.url)
            mirror.indexes[INDEX] = {"pins": path, "platforms": platform, "pythons": f"3.{minor}"}
            upstream.requests.clear()
            problems = mirror.json("sync", "--dry-run", code=None)["problems"]
            # A dry run reads the metadata of just the files that it would publish.
            chosen = {r.path[len("/files/") : -len(".metadata")] for r in upstream.asked("/files/")}
            errors = [problem for problem in problems if problem["severity"] == "error"]
            print(f"{path.name} {platform} 3.{minor}: {len(chosen)} files, {len(errors)} errors")
            for error in errors:
                print("   ", error["message"].splitlines()[0].removeprefix(str(path)))
            assert chosen and not any(error["code"] == "bad-pin" for error in errors)
            if pylocks:
                assert not (differing := chosen ^ expected(pylocks, platform, minor)), differing


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        server = Upstream()
        with tempfile.TemporaryDirectory() as scratch:
            check(Path(argument).resolve(), server, Path(scratch))
        server.close()
