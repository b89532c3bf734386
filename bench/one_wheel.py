#!/usr/bin/env python3
"""Adds one wheel to a mirror that has 18 indexes of 60 nights and a destination. Fails if that
takes over a tenth of the CPU time of publishing the whole mirror, rclone's included.

The destinations are a folder, and a bucket of MinIO on loopback (from `./bootstrap ci-tools`).
"""

import argparse
import contextlib
import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from server import free_ports, wait_for

BUILD = Path(__file__).resolve().parents[1] / "build"
INDEXES = [f"{channel}/cu{cuda}" for channel in "abc" for cuda in (118, 121, 124, 126, 128, 130)]
NIGHTS = 60
PROJECTS = ("torch", "torchvision")
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
ROUNDS = 5
CRON_ENVIRONMENT = {"PATH": os.environ["PATH"], "HOME": str(Path.home())}
CONFIG = f"""[mirror]
root = public
state = state
upstream = upstream
platforms = linux_x86_64
pythons = {", ".join(PYTHONS)}
""" + "".join(f"[index {index}]\n" for index in INDEXES)


def write_wheel(folder: Path, index: str, project: str, night: int, python: str) -> Path:
    channel, cuda = index.split("/")
    version = f"2.{ord(channel)}.dev{night}+{cuda}"
    tag = "cp{0}-cp{0}-manylinux_2_28_x86_64".format(python.replace(".", ""))
    metadata = f"Metadata-Version: 2.1\nName: {project}\nVersion: {version}\n"
    if project != "torch":
        metadata += f"Requires-Dist: torch=={version}\n"
    path = folder / f"{project}-{version}-{tag}.whl"
    info = f"{project}-{version}.dist-info"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{info}/METADATA", metadata)
        archive.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
        archive.writestr(f"{info}/RECORD", "")
    return path


def cpu_seconds(program: Path, folder: Path, *args: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [program, "-c", folder / "pinwheel.conf", *args, "--quiet"]
    subprocess.run(command, check=True, env=CRON_ENVIRONMENT)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def fill(program: Path, folder: Path) -> None:
    (folder / "upstream").mkdir()
    (folder / "pinwheel.conf").write_text(CONFIG)
    for index in INDEXES:
        wheels = [
            write_wheel(folder, index, project, night, python)
            for night in range(NIGHTS)
            for project in PROJECTS
            for python in PYTHONS
        ]
        cpu_seconds(program, folder, "add", index, *wheels)


def measure(program: Path, folder: Path, to: str, night: int) -> tuple[float, float, float]:
    """The first publish, a publish with nothing to send, and an add."""
    (folder / "pinwheel.conf").write_text(f"{CONFIG}[publish copy]\nto = {to}\n")
    full = cpu_seconds(program, folder, "publish")
    adds, idle = [], []
    for later in range(night, night + ROUNDS):
        wheel = write_wheel(folder, INDEXES[0], "torch", later, PYTHONS[0])
        adds.append(cpu_seconds(program, folder, "add", INDEXES[0], wheel))
        idle.append(cpu_seconds(program, folder, "publish"))
    return full, statistics.median(idle), statistics.median(adds)


@contextlib.contextmanager
def serve_bucket(folder: Path) -> Iterator[str]:
    minio = shutil.which("minio", path=f"{os.environ['PATH']}{os.pathsep}{BUILD}/minio/bin")
    if not minio:
        raise SystemExit("error: minio is missing; run ./bootstrap ci-tools")
    port, user, password = free_ports()[0], "bench-user", "bench-password"
    environment = {"HOME": str(folder), "MINIO_ROOT_USER": user, "MINIO_ROOT_PASSWORD": password}
    environment |= {f"MINIO_{name}": "off" for name in ("UPDATE", "BROWSER", "CALLHOME_ENABLE")}
    command = [minio, "server", "--quiet", "--address", f"127.0.0.1:{port}", str(folder)]
    with subprocess.Popen(command, env=environment) as server:
        try:
            wait_for(port, server)
            remote = f":s3,provider=Minio,env_auth=false,endpoint='http://127.0.0.1:{port}'"
            yield f"{remote},access_key_id={user},secret_access_key={password}:bucket/whl"
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, default=BUILD / "pinwheel")
    parser.add_argument("--to", help="also measure this empty rclone destination")
    options = parser.parse_args()
    program: Path = options.program.resolve()
    shares = []
    with tempfile.TemporaryDirectory() as scratch, serve_bucket(Path(scratch, "minio")) as bucket:
        folder = Path(scratch)
        fill(program, folder)
        destinations = {"folder": f"{folder}/copy", "bucket": bucket}
        if options.to:
            destinations["other"] = options.to
        print(f"{len(list(folder.glob('public/packages/*/*/*')))} objects in the pool\n")
        print("| destination | full publish | publish of nothing | add | add / full publish |")
        print("|---|---|---|---|---|")
        for number, (name, to) in enumerate(destinations.items()):
            full, idle, add = measure(program, folder, to, NIGHTS + number * ROUNDS)
            shares.append(add / full)
            print(f"| {name} | {full:.2f} s | {idle:.2f} s | {add:.2f} s | {add / full:.3f} |")
    if max(shares) > 0.1:
        raise SystemExit("error: an add takes over a tenth of a full publish")


if __name__ == "__main__":
    main()
