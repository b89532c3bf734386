#!/usr/bin/env python3
"""Measures pinwheel beside a plain copy and its peers, with nginx on loopback as the upstream."""

import argparse
import itertools
import os
import re
import shutil
import statistics
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from server import Server, round_trips, serve
from tools import JOBS, UV_CONNECTIONS, Cost, Tools, install_peers, write_lines
from workloads import MB, Workload

RATE = 25 * 2**20
DELAY = 0.05
REPEATS = 10  # of a run that takes well under a second, in each round
Turn = TypeVar("Turn")
SetUp = Callable[[Server, Path], str]
Row = tuple[str, str, str, str]  # what is measured, the result, the target, the verdict


@dataclass
class Step:
    """A command, with its pins and `keep` at a size. By default the workload gives the pins."""

    name: str
    command: str
    pins: Callable[[int], list[str]] | None = None
    keep: Callable[[int], int] | None = None


def at_most(what: str, value: float, target: float) -> Row:
    return what, f"{value:.3g}", f"≤ {target:g}", "met" if value <= target else "MISSED"


def at_least(what: str, value: float, target: float) -> Row:
    return what, f"{value:.3g}", f"≥ {target:g}", "met" if value >= target else "MISSED"


def exactly(what: str, value: int, target: int) -> Row:
    return what, str(value), str(target), "met" if value == target else "MISSED"


def in_turn(runs: list[Turn], number: int) -> list[Turn]:
    """The first to run in a round tends to be slower, so every other round is in reverse."""
    return runs[::-1] if number % 2 else runs


def delete_large_wheels(folder: Path) -> None:
    """Small files stay until the end: deleting thousands slows the next run down."""
    for path in folder.rglob("*.whl"):
        if path.stat().st_size > MB:
            path.unlink()


def has_sha_instructions() -> bool:
    return bool(re.search(r"\b(sha_ni|sha2)\b", Path("/proc/cpuinfo").read_text()))


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.work: Path = options.work
        self.rounds: int = options.rounds
        peers = install_peers(self.work, options.python)
        baseline = options.baseline and options.baseline.resolve()
        self.tools = Tools(options.pinwheel.resolve(), peers, baseline)
        self.ours: list[SetUp] = [self.tools.pinwheel, *[self.tools.baseline] * bool(baseline)]
        self.peers: list[SetUp] = [getattr(self.tools, name) for name in options.peers.split()]
        self.folders = (scratch / str(number) for number in itertools.count())
        self.costs: dict[tuple[str, str], list[Cost]] = defaultdict(list)

    def record(self, case: str, tool: str, command: str, server: Server, folder: Path) -> None:
        cost = self.tools.time(command, server, folder)
        self.costs[case, tool].append(cost)
        print(f"{case}: {tool}: {cost.seconds:.2f} s, {cost.mib:.0f} MiB", file=sys.stderr)

    def cold(self, case: str, set_up: SetUp, server: Server) -> tuple[str, Path]:
        folder = next(self.folders)
        folder.mkdir()
        command = set_up(server, folder)
        self.record(case, set_up.__name__.partition("_")[0], command, server, folder)
        return command, folder

    def mirror(self, case: str, set_up: SetUp, server: Server) -> tuple[str, Path]:
        """A cold run, which must have brought every wheel."""
        command, folder = self.cold(case, set_up, server)
        if sum(path.stat().st_size for path in folder.rglob("*.whl")) != server.workload.size:
            raise SystemExit(f"{command}: did not bring every wheel")
        return command, folder

    def race(self, case: str, server: Server, always: list[SetUp], once: list[SetUp]) -> None:
        """Takes turns, so that a change in the machine's load falls on all alike."""
        # The first run would also pay for bringing the upstream's files into the page cache.
        delete_large_wheels(self.mirror("warm-up", self.tools.copy, server)[1])
        del self.costs["warm-up", "copy"]
        for turn in range(self.rounds):
            ours = in_turn(self.ours, turn)
            for set_up in [*ours, self.tools.copy, *always, *once * (turn == 0)]:
                delete_large_wheels(self.mirror(case, set_up, server)[1])

    def seconds(self, case: str, tool: str = "pinwheel") -> float:
        return statistics.median(cost.seconds for cost in self.costs[case, tool])

    def cpu(self, case: str, tool: str = "pinwheel") -> float:
        return statistics.median(cost.cpu for cost in self.costs[case, tool])

    def mib(self, case: str, tool: str = "pinwheel") -> float:
        return max(cost.mib for cost in self.costs[case, tool])

    def ratio(self, case: str, tool: str) -> float:
        return self.seconds(case) / self.seconds(case, tool)

    def against_peers(self, case: str, target: float | None) -> Iterator[Row]:
        if self.peers:
            best = min(self.seconds(case, peer.__name__) for peer in self.peers)
            what, value = f"{case}: best peer's time ÷ ours", best / self.seconds(case)
            yield at_least(what, value, target) if target else (what, f"{value:.3g}", "", "")

    def against_baseline(self) -> Iterator[Row]:
        for case, tool in self.costs:
            if tool == "baseline":
                time, cpu = self.ratio(case, tool), self.cpu(case) / self.cpu(case, tool)
                yield f"{case}: time and CPU ÷ baseline", f"{time:.3g}, {cpu:.3g}", "", ""

    def big(self) -> Iterator[Row]:
        case = "BIG, cold"
        with serve(Workload(self.work, "big"), next(self.folders)) as server:
            self.race(case, server, [self.tools.disk, *self.peers], [])
        target = 0.7 if has_sha_instructions() else 1.0
        yield at_most(f"{case}: time ÷ copy", self.ratio(case, "copy"), target)
        yield from self.against_peers(case, None)
        yield at_most(f"{case}: time ÷ the disk's alone", self.ratio(case, "disk"), 1.15)
        yield at_most(f"{case}: peak MiB", self.mib(case), 48)

    def limited(self) -> Iterator[Row]:
        case = "BIG, 25 MiB/s a connection"
        with serve(Workload(self.work, "big"), next(self.folders), rate=RATE) as server:
            for set_up in self.ours * min(self.rounds, 3):
                shutil.rmtree(self.mirror(case, set_up, server)[1])
            for set_up in [self.tools.copy, *self.parallel_peers()]:
                shutil.rmtree(self.mirror(case, set_up, server)[1])
        ideal = server.workload.size / (JOBS * RATE)
        yield at_most(f"{case}: time ÷ (bytes ÷ jobs ÷ rate)", self.seconds(case) / ideal, 1.2)

    def parallel_peers(self) -> list[SetUp]:
        return [peer for peer in self.peers if peer == self.tools.bandersnatch]

    def tls(self) -> Iterator[Row]:
        for name in ("big", "wide"):
            case = f"{name.upper()}, TLS and HTTP/2"
            with serve(Workload(self.work, name), next(self.folders), tls=True) as server:
                self.race(case, server, [], [])
            yield f"{case}: time ÷ copy", f"{self.ratio(case, 'copy'):.3g}", "", ""

    def wide(self) -> Iterator[Row]:
        case = "WIDE, cold"
        with serve(Workload(self.work, "wide"), next(self.folders)) as server:
            self.race(case, server, [], self.peers)
            yield at_most(f"{case}: time ÷ copy", self.ratio(case, "copy"), 1.3)
            yield from self.against_peers(case, 2.5)
            yield from self.idle(server, case)

    def idle(self, server: Server, cold: str) -> Iterator[Row]:
        case = "WIDE, nothing changed"
        set_ups = [*self.parallel_peers(), *reversed(self.ours)]
        mirrors = [(set_up.__name__, *self.mirror(cold, set_up, server)) for set_up in set_ups]
        for turn in range(self.rounds * REPEATS):
            for tool, command, folder in in_turn(mirrors, turn):
                self.record(case, tool, command, server, folder)
        yield at_most(f"{case}: time ÷ cold", self.seconds(case) / self.seconds(cold), 0.15)
        if self.parallel_peers():
            yield at_most(f"{case}: time ÷ bandersnatch", self.ratio(case, "bandersnatch"), 1)
        server.take_hits()
        _, command, folder = mirrors[-1]
        self.tools.time(f"strace -f -e trace=open,openat -o opened.txt {command}", server, folder)
        statuses = [hit.status for hit in server.take_hits()]
        projects = len(server.workload.projects)
        yield exactly(f"{case}: requests", len(statuses), projects)
        yield exactly(f"{case}: answers of 304", statuses.count(304), projects)
        opened = (folder / "opened.txt").read_text().count(".whl")
        yield exactly(f"{case}: wheels opened", opened, 0)

    def scale(self) -> Iterator[Row]:
        small, large = "WIDE × 1", "WIDE × 10"
        with (
            serve(Workload(self.work, "wide"), next(self.folders)) as narrow,
            serve(Workload(self.work, "wide10"), next(self.folders)) as broad,
        ):
            for _ in range(min(self.rounds, 3)):
                self.mirror(small, self.tools.pinwheel, narrow)
                self.mirror(large, self.tools.pinwheel, broad)
        yield at_most(f"{large}: time ÷ WIDE", self.seconds(large) / self.seconds(small), 12)
        yield at_most(f"{large}: memory ÷ WIDE", self.mib(large) / self.mib(small), 10)

    def dry_runs(self, case: str, name: str) -> int:
        """Returns the round trips."""
        trips = []
        set_ups: list[SetUp] = [self.tools.pinwheel_dry_run, self.tools.uv]
        set_ups += [self.tools.baseline_dry_run] if self.tools.other_program else []
        with serve(Workload(self.work, name), next(self.folders), tls=True, delay=DELAY) as server:
            for turn in range(self.rounds * REPEATS):
                for set_up in in_turn(set_ups, turn):
                    count = self.trips(case, set_up, server)
                    if set_up == self.tools.pinwheel_dry_run:
                        trips.append(count)
        return statistics.median_high(trips)

    def latency(self) -> Iterator[Row]:
        case = "cu130, 50 ms a reply, dry run"
        trips = self.dry_runs(case, "cuda")
        more_trips = self.dry_runs(f"{case}, 6 times the pins", "cuda6")
        yield at_most(f"{case}: time ÷ uv for one target", self.ratio(case, "uv"), 1)
        yield f"{case}: round trips for 15 pins, for 90", f"{trips}, {more_trips}", "", ""

    def verify(self) -> Iterator[Row]:
        case = "verify on BIG"
        with serve(Workload(self.work, "big"), next(self.folders)) as server:
            mirrors = [self.mirror("BIG, before verify", set_up, server) for set_up in self.ours]
            builds = list(zip(self.ours, mirrors, strict=True))
            for turn in range(self.rounds):
                for set_up, (sync, folder) in in_turn(builds, turn):
                    self.record(
                        case, set_up.__name__, sync.replace("sync", "verify"), server, folder
                    )
                self.record(case, "openssl", self.tools.openssl(server, folder), server, folder)
        for set_up, (_, folder) in zip(self.ours, mirrors, strict=True):
            del self.costs["BIG, before verify", set_up.__name__]
            shutil.rmtree(folder)
        yield at_most(f"{case}: time ÷ openssl", self.ratio(case, "openssl"), 1.2)

    def cold_and_idle(self, case: str, name: str, set_ups: list[SetUp]) -> None:
        with serve(Workload(self.work, name), next(self.folders)) as server:
            for set_up in set_ups * self.rounds:
                command, folder = self.cold(f"{case}, cold", set_up, server)
                self.record(f"{case}, idle", set_up.__name__, command, server, folder)

    def lockstep(self) -> Iterator[Row]:
        small, large = "lock step, 200 versions", "lock step, 2,000 versions"
        self.cold_and_idle(small, "lockstep200", [self.tools.pinwheel])
        set_ups: list[SetUp] = [self.tools.pinwheel, self.tools.uv]
        self.cold_and_idle(large, "lockstep2000", set_ups)
        for state in ("cold", "idle"):
            case, cpu = f"{large}, {state}", self.cpu(f"{large}, {state}")
            yield at_most(f"{case}: CPU ÷ uv", cpu / self.cpu(case, "uv"), 1)
            yield at_most(f"{case}: CPU ÷ 200", cpu / self.cpu(f"{small}, {state}"), 12)
        workload = Workload(self.work, "lockstep600")
        for protocol in ("HTTP/2", "HTTP/1.1"):
            case = f"lock step, 600 versions, 100 ms a reply, {protocol}"
            with serve(workload, next(self.folders), tls=protocol == "HTTP/2", delay=0.1) as server:
                ours, theirs = (self.trips(case, set_up, server) for set_up in set_ups)
                if protocol == "HTTP/1.1":
                    # Each connection carries one request at a time, so their number decides.
                    yield f"{case}: round trips with jobs = {JOBS}", str(ours), "", ""
                    case += f", {UV_CONNECTIONS} connections"
                    ours = self.trips(case, self.tools.pinwheel_with_uv_connections, server)
            yield at_most(f"{case}: round trips, beside uv's", ours, theirs)

    def trips(self, case: str, set_up: SetUp, server: Server) -> int:
        self.cold(case, set_up, server)
        return round_trips(server.take_hits())

    def grow(self, shape: str, sizes: tuple[int, int], steps: list[Step]) -> Iterator[Row]:
        """Takes one mirror through `steps`, at both sizes."""
        for size in sizes:
            with serve(Workload(self.work, f"{shape}{size}"), next(self.folders)) as server:
                for _ in range(min(self.rounds, 3)):
                    folder = next(self.folders)
                    folder.mkdir()
                    for step in steps:
                        keep = f"keep = {step.keep(size)}" if step.keep else ""
                        self.tools.pinwheel(server, folder, f"[index bench]\n{keep}")
                        if step.pins:
                            write_lines(folder / "pins.txt", step.pins(size))
                        command = f'"$PINWHEEL" {step.command.format(last=size - 1)}'
                        case = f"{size:,} in {shape}, {step.name}"
                        self.record(case, "pinwheel", command, server, folder)
        for step in steps:
            small, large = (f"{size:,} in {shape}, {step.name}" for size in sizes)
            yield at_most(f"{large}: CPU ÷ {sizes[0]}", self.cpu(large) / self.cpu(small), 12)

    def growth(self) -> Iterator[Row]:
        def newest(_: int) -> list[str]:
            return ["torch"]

        def all_at(version: str) -> Callable[[int], list[str]]:
            return lambda size: [f"web-{number}=={version}" for number in range(size)]

        nightlies = [
            Step("all pinned", "sync"),
            Step("idle", "sync", newest),
            Step("why", "why bench cublas", newest),
            Step("verify", "verify", newest),
            Step("keep half", "sync", newest, lambda size: size // 2),
        ]
        chain = [
            Step("cold", "sync"),
            Step("idle", "sync"),
            Step("why", "why bench link-{last}"),
            Step("why, unpinned", "why bench link-{last}", lambda size: [f"link-{size - 1}"]),
            Step("verify", "verify"),
        ]
        web = [
            Step("cold", "sync", all_at("1.0")),
            Step("all move, keep 1", "sync", all_at("2.0"), lambda _: 1),
            Step("why", "why bench web-0", all_at("2.0")),
            Step("verify", "verify", all_at("2.0")),
        ]
        yield from self.grow("nightlies", (500, 5000), nightlies)
        yield from self.grow("chain", (200, 2000), chain)
        yield from self.grow("web", (200, 2000), web)

    def cost_rows(self) -> Iterator[tuple[str, ...]]:
        for (case, tool), costs in self.costs.items():
            times = [cost.seconds for cost in costs]
            spread = f"{min(times):.2f} to {max(times):.2f}" if len(times) > 1 else ""
            median, peak = f"{self.seconds(case, tool):.2f}", f"{self.mib(case, tool):.0f}"
            yield case, tool, str(len(costs)), median, spread, f"{self.cpu(case, tool):.2f}", peak


CASES = ("big", "limited", "verify", "latency", "lockstep", "growth", "wide", "scale", "tls")


def print_table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> None:
    print()
    for row in [header, ("---",) * len(header), *rows]:
        print(f"| {' | '.join(row)} |", flush=True)


def hardware() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = f"{len(os.sched_getaffinity(0))} cores of {model[1] if model else os.uname().machine}"
    return f"{cores}, {'with' if has_sha_instructions() else 'without'} SHA instructions"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(CASES)}; the default is all")
    add("--pinwheel", type=Path, default=Path(__file__).resolve().parents[1] / "build/pinwheel")
    add("--baseline", type=Path, help="another pinwheel, to take turns with this one")
    cache = Path.home() / ".cache/pinwheel-bench"
    add("--work", type=Path, default=cache, help="keeps workloads and peers; needs 12 GB of disk")
    add("--python", type=Path, help="Python 3.12 or later, for the peers")
    add("--rounds", type=int, default=5, help="runs of each tool; the peers run WIDE once")
    add("--peers", default="bandersnatch morgan pip", help="those to run; '' for none")
    options = parser.parse_args()
    if unknown := set(options.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    programs = [str(path.resolve()) for path in (options.pinwheel, options.baseline) if path]
    needed = ("curl", "openssl", "strace", "time", "nginx", *programs)
    search = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    if missing := [name for name in needed if not shutil.which(name, path=search)]:
        parser.error(f"install or build these first: {', '.join(missing)}")
    options.work = options.work.resolve()
    return options


def main() -> int:
    options = parse_options()
    options.work.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.work) as scratch:
        bench = Bench(options, Path(scratch))
        rows = [row for case in options.cases or CASES for row in getattr(bench, case)()]
        rows += bench.against_baseline()
        print(hardware())
        print_table(("measure", "result", "target", ""), list(rows))
        header = ("workload", "tool", "runs", "median s", "range", "CPU s", "peak MiB")
        print_table(header, list(bench.cost_rows()))
        print("removing the mirrors", file=sys.stderr)
    return int(any(row[3] == "MISSED" for row in rows))


if __name__ == "__main__":
    sys.exit(main())
