#!/usr/bin/env python3
"""Measures what reading wheels costs, on the real torch stack, with nginx on loopback.

pip downloads the stack's 2.8 GB once. pinwheel itself talks only to nginx.
"""

import argparse
import hashlib
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from run import RATE, Row, at_most, exactly
from server import Server, serve
from tools import Tools
from workloads import MB, Workload, write_json

TORCH = "torch==2.11.0"
INDEX = "[index bench]\nplatforms = linux_x86_64\npythons = 3.11"


def download(folder: Path) -> None:
    tags = [f"_2_{minor}" for minor in range(5, 29)] + ["1", "2010", "2014"]
    command = [sys.executable, "-m", "pip", "download", "-q", "--dest", str(folder), TORCH]
    command += ["--only-binary=:all:", "--python-version=3.11"]
    subprocess.run([*command, *(f"--platform=manylinux{tag}_x86_64" for tag in tags)], check=True)


class TorchStack(Workload):
    """Real wheels, with the pages and metadata files that a public index has for them."""

    def __init__(self, site: Path) -> None:
        self.site, self.projects, self.wheels = site, {}, []
        self.pin_lines = [TORCH]
        if not (site / "wheels").exists():
            download(site / "partial")
            (site / "partial").rename(site / "wheels")
        self.paths = sorted((site / "wheels").glob("*.whl"))
        self.size = sum(path.stat().st_size for path in self.paths)

    def write_pages(self, file_host: str) -> None:
        for path in self.paths:
            with zipfile.ZipFile(path) as archive:
                name = min((n for n in archive.namelist() if n.endswith("/METADATA")), key=len)
                Path(f"{path}.metadata").write_bytes(archive.read(name))
            digest = hashlib.sha256()
            with path.open("rb") as stream:
                while block := stream.read(MB):
                    digest.update(block)
            file = {
                "filename": path.name,
                "url": f"{file_host}/wheels/{path.name}",
                "hashes": {"sha256": digest.hexdigest()},
                "size": path.stat().st_size,
                "core-metadata": True,
            }
            project = path.name.split("-")[0].replace("_", "-").lower()
            page = {"meta": {"api-version": "1.1"}, "name": project, "files": [file]}
            write_json(self.site / f"simple/{project}/index.json", page)


@dataclass
class Usage:
    seconds: float
    user_seconds: float
    mib: float


def measure(tools: Tools, command: str, server: Server, folder: Path) -> Usage:
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    cost = tools.time(command, server, folder)
    user_seconds = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before
    return Usage(cost.seconds, user_seconds, cost.mib)


def cold_sync(tools: Tools, server: Server, folder: Path, inspect: str) -> Usage:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    command = tools.pinwheel(server, folder, f"{INDEX}\ninspect = {inspect}")
    usage = measure(tools, command, server, folder)
    if sum(path.stat().st_size for path in folder.rglob("*.whl")) != server.workload.size:
        raise SystemExit("the sync did not bring every wheel")
    print(f"inspect = {inspect}: {usage}", file=sys.stderr)
    return usage


def figure(what: str, value: float) -> Row:
    return what, f"{value:.3g}", "", ""


def unlimited(tools: Tools, stack: TorchStack, scratch: Path, rounds: int) -> Iterator[Row]:
    folder = scratch / "mirror"
    with serve(stack, scratch / "fast") as server:
        syncs = [cold_sync(tools, server, folder, "yes") for _ in range(rounds)]
        unzip = measure(tools, f"unzip -tq '{stack.site}/wheels/*.whl'", server, folder)
        ours = statistics.median(usage.user_seconds for usage in syncs)
        yield figure("cold sync: user CPU s", ours)
        yield figure("unzip -t: user CPU s", unzip.user_seconds)
        yield at_most("cold sync: user CPU ÷ unzip -t", ours / unzip.user_seconds, 0.5)
        yield at_most("cold sync: peak MiB", max(usage.mib for usage in syncs), 128)
        yield figure("the database: MB", (folder / "state/pinwheel.db").stat().st_size / MB)
        tools.time('strace -f -e trace=openat -o trace.txt "$PINWHEEL" sync', server, folder)
        opened = (folder / "trace.txt").read_text().count('.whl"')
        yield exactly("idle sync: wheels opened", opened, 0)
        command = '"$PINWHEEL" check bench --gpu H100 --driver 580 --glibc 2.28'
        checks = [measure(tools, command, server, folder) for _ in range(rounds)]
        yield figure("check: user CPU s", statistics.median(usage.user_seconds for usage in checks))
        yield at_most("check: s", statistics.median(usage.seconds for usage in checks), 1)


def limited(tools: Tools, stack: TorchStack, scratch: Path, rounds: int) -> Iterator[Row]:
    seconds: dict[str, list[float]] = {"no": [], "yes": []}
    with serve(stack, scratch / "slow", rate=RATE) as server:
        for _ in range(rounds):
            for inspect, times in seconds.items():
                times.append(cold_sync(tools, server, scratch / "mirror", inspect).seconds)
    without, ours = map(statistics.median, seconds.values())
    yield figure("25 MiB/s a connection: s", ours)
    yield at_most("25 MiB/s a connection: time ÷ inspect = no", ours / without, 1.25)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    program = Path(__file__).resolve().parents[1] / "build/pinwheel"
    parser.add_argument("--pinwheel", type=Path, default=program)
    parser.add_argument("--work", type=Path, default=Path.home() / ".cache/pinwheel-bench")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    work = options.work.resolve()
    stack = TorchStack(work / "sites/torch")
    tools = Tools(options.pinwheel.resolve(), work, None)
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        cases = (case(tools, stack, Path(scratch), options.rounds) for case in (unlimited, limited))
        rows = [row for case in cases for row in case]
    for row in [("measure", "result", "target", ""), ("---",) * 4, *rows]:
        print(f"| {' | '.join(row)} |")
    return int(any(row[3] == "MISSED" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
