#!/usr/bin/env python3
"""Imports an index of 5,000 files and one of 50,000. Fails if the second takes over 12 times the
CPU time of the first. It has the same projects, and ten times as many nights."""

import argparse
import contextlib
import hashlib
import io
import resource
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

INDEX = "nightly/cu130"
SIZES = (5_000, 50_000)
MOST_GROWTH = 12
FAMILIES = 5
PYTHONS = ("cp39", "cp310", "cp311", "cp312", "cp313")
PLATFORMS = ("manylinux_2_28_x86_64", "manylinux_2_28_aarch64")
CONFIG = f"""[mirror]
root = public
state = state
upstream = upstream
platforms = linux_x86_64, linux_aarch64
pythons = 3.10, 3.11, 3.12, 3.13
[index {INDEX}]
"""


def make_wheel(name: str, version: str, tag: str, requires: list[str]) -> bytes:
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    lines += [f"Requires-Dist: {requirement}" for requirement in requires]
    info = f"{name}-{version}.dist-info"
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(f"{name}/__init__.py", version)
        archive.writestr(f"{info}/METADATA", "\n".join([*lines, ""]))
        archive.writestr(f"{info}/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
        archive.writestr(f"{info}/RECORD", "")
    return buffer.getvalue()


def releases(night: int) -> Iterator[tuple[str, str, list[str]]]:
    """In each family, vision needs that night's torch. One night in ten, torch needs a library that
    the index has lost, so that neither installs."""
    version = f"2.10.0.dev{night}+cu130"
    for family in range(FAMILIES):
        yield f"torch{family}", version, ["filelock", *(["lost"] if night % 10 == 0 else [])]
        yield f"vision{family}", version, [f"torch{family}=={version}", "filelock"]


def write_index(folder: Path, size: int) -> None:
    tags = [f"{python}-{python}-{platform}" for python in PYTHONS for platform in PLATFORMS]
    wheels: list[tuple[str, str, str, list[str]]] = [("filelock", "1.0", "py3-none-any", [])]
    for night in range(size // (2 * FAMILIES * len(tags))):
        wheels += [(n, v, tag, requires) for n, v, requires in releases(night) for tag in tags]
    pages: dict[str, list[str]] = {}
    folder.mkdir(parents=True)
    for name, version, tag, requires in wheels[:size]:
        filename, data = f"{name}-{version}-{tag}.whl", make_wheel(name, version, tag, requires)
        (folder / filename).write_bytes(data)
        href = f"../{filename.replace('+', '%2B')}#sha256={hashlib.sha256(data).hexdigest()}"
        pages.setdefault(name, []).append(f'<a href="{href}">{filename}</a>')
    pages[""] = [f'<a href="{name}/">{name}</a>' for name in pages]
    for name, anchors in pages.items():
        (folder / name).mkdir(exist_ok=True)
        (folder / name / "index.html").write_text("\n".join(["<html>", *anchors, "</html>"]))


@contextlib.contextmanager
def serve(folder: Path) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", str(folder), str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            time.sleep(2)
            yield f"http://127.0.0.1:{port}/"
        finally:
            server.terminate()


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(program: Path, folder: Path, old: Path, size: int, way: str) -> tuple[float, float]:
    """CPU seconds and wall seconds."""
    (folder / "upstream").mkdir(parents=True)
    (folder / "pinwheel.conf").write_text(CONFIG)
    index = folder / "public" / INDEX
    if way == "in-place":
        shutil.copytree(old, index)
    with serve(old) if way == "url" else contextlib.nullcontext(str(index)) as url:
        cpu, start = children_cpu(), time.perf_counter()
        command = [str(program), "-c", str(folder / "pinwheel.conf"), "import", INDEX, url]
        subprocess.run([*command, "--quiet"], check=True, stderr=subprocess.DEVNULL)
        seconds = children_cpu() - cpu, time.perf_counter() - start
    listed = sum(page.read_text().count("/packages/") for page in index.glob("*/index.html"))
    if listed != size:
        raise SystemExit(f"error: the index lists {listed} files of {size}")
    shutil.rmtree(folder)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--program", type=Path, default=Path(__file__).parents[1] / "build/pinwheel"
    )
    parser.add_argument("--way", choices=["in-place", "url"], default="in-place")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    program: Path = options.program.resolve()
    runs: dict[int, list[tuple[float, float]]] = {size: [] for size in SIZES}
    with tempfile.TemporaryDirectory() as scratch:
        top = Path(scratch)
        for size in SIZES:
            write_index(top / str(size), size)
        for _ in range(options.rounds):
            for size in SIZES:
                runs[size].append(measure(program, top / "run", top / str(size), size, options.way))

    print("| files | CPU, s | wall, s |\n|---|---|---|")
    medians = [[statistics.median(row) for row in zip(*runs[size], strict=True)] for size in SIZES]
    for size, (cpu, wall) in zip(SIZES, medians, strict=True):
        print(f"| {size:,} | {cpu:.2f} | {wall:.2f} |")
    cpu, wall = (large / small for small, large in zip(*medians, strict=True))
    print(f"\nTen times the files take {cpu:.1f} times the CPU and {wall:.1f} times the wall time.")
    if cpu > MOST_GROWTH:
        raise SystemExit(f"error: that is over {MOST_GROWTH} times the CPU")


if __name__ == "__main__":
    main()
