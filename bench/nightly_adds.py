#!/usr/bin/env python3
"""Adds a nightly wheel 1,000 times at keep = 60. Fails if the last add takes over twice the time of
the hundredth, or if the pool keeps growing in spite of gc."""

import argparse
import statistics
import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

INDEX = "nightly/cu130"
KEEP = 60
NEIGHBOURS = 21
GC_EVERY = 100
# What each nightly needs, and for how many nights a version of it lasts.
NEEDS = {"triton": 1, "nvidia-nccl-cu13": 10, "nvidia-cudnn-cu13": 30}
NEEDS |= {f"library{number}": 365 for number in range(12)}
CONFIG = f"""[mirror]
root = public
state = state
upstream = upstream
[index {INDEX}]
keep = {KEEP}
"""


def write_wheel(folder: Path, name: str, version: str, requires: list[str]) -> Path:
    stem = f"{name.replace('-', '_')}-{version}"
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    lines += [f"Requires-Dist: {requirement}" for requirement in requires]
    path = folder / f"{stem}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{stem}.dist-info/METADATA", "\n".join([*lines, ""]))
        archive.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        archive.writestr(f"{stem}.dist-info/RECORD", "")
    return path


def build_nightly(folder: Path, night: int) -> Path:
    """Also releases upstream whatever is new among its needs."""
    versions = {name: f"1.{night // nights}" for name, nights in NEEDS.items()}
    for name, nights in NEEDS.items():
        if night % nights == 0:
            write_wheel(folder / "upstream", name, versions[name], [])
    requires = [f"{name}=={version}" for name, version in versions.items()]
    return write_wheel(folder, "torch", f"2.10.0.dev{night}+cu130", requires)


def run(program: Path, folder: Path, *args: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run([program, "-c", folder / "pinwheel.conf", *args, "--quiet"], check=True)
    return time.perf_counter() - start


def median_near(seconds: list[float], number: int) -> float:
    end = min(number + NEIGHBOURS // 2, len(seconds))
    return statistics.median(seconds[end - NEIGHBOURS : end])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--program", type=Path, default=Path(__file__).parents[1] / "build/pinwheel"
    )
    parser.add_argument("--nights", type=int, default=1000, choices=range(200, 4001, GC_EVERY))
    options = parser.parse_args()
    program: Path = options.program.resolve()
    seconds: list[float] = []
    sizes: dict[int, tuple[int, int]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "upstream").mkdir()
        (folder / "pinwheel.conf").write_text(CONFIG)
        for night in range(options.nights):
            seconds.append(run(program, folder, "add", INDEX, build_nightly(folder, night)))
            if len(seconds) % GC_EVERY == 0:
                run(program, folder, "gc", "--older-than", "0")
                wheels = len(list(folder.glob("public/packages/*/*/*.whl")))
                sizes[len(seconds)] = wheels, (folder / "state/pinwheel.db").stat().st_size
        run(program, folder, "verify")
        listed = (folder / "public" / INDEX).glob("*/index.html")
        per_project = [page.read_text().count("#sha256=") for page in listed]

    print("| add | ms | wheels in the pool after gc | database, KiB |\n|---|---|---|---|")
    for number, (wheels, size) in sizes.items():
        print(
            f"| {number} | {median_near(seconds, number) * 1000:.0f} | {wheels} | {size // 1024} |"
        )
    ratio = median_near(seconds, len(seconds)) / median_near(seconds, 100)
    print(f"\nThe last add takes {ratio:.2f} times as long as the hundredth.")
    if ratio > 2:
        raise SystemExit("error: that is over twice as long")
    if max(per_project) > KEEP or sizes[len(seconds)][0] != sum(per_project):
        raise SystemExit(f"error: the pool holds more than {KEEP} versions of each project")


if __name__ == "__main__":
    main()
