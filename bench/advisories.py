#!/usr/bin/env python3
"""Times the first audit of 5,000 releases against 25,000 generated records, and an idle sync with
and without them. Fails past 2 CPU seconds for the one, or a tenth more for the other."""

import argparse
import json
import random
import statistics
import subprocess
import tempfile
import zipfile
from pathlib import Path

from nightly_adds import write_wheel
from tools import cpu_of_children

RECORDS, MALWARE_RECORDS, RELEASES = 25_000, 14_000, 5_000
FLAWED_PROJECTS = 1_500
CONFIG = """[mirror]
root = {0}/public
state = {0}/state
upstream = upstream
{1}
[index big]
pins = pins.txt
"""


def prose(rng: random.Random, vocabulary: list[str], words: int) -> str:
    return " ".join(rng.choices(vocabulary, k=words))


def make_record(
    rng: random.Random, vocabulary: list[str], number: int, project: str, major: int
) -> dict[str, object]:
    """As large as real ones are. It affects the versions before `major`.1."""
    is_malware = number < MALWARE_RECORDS
    count = 3 if is_malware else int(rng.lognormvariate(4.2, 1))
    events = [{"introduced": "0"}, {"fixed": f"{major}.1"}]
    origin = {"sha256": rng.randbytes(32).hex(), "import_time": "2026-01-01T00:00:00Z"}
    return {
        "schema_version": "1.7.4",
        "id": f"MAL-2026-{number}" if is_malware else f"GHSA-{number}",
        "modified": "2026-01-01T00:00:00Z",
        "aliases": [f"CVE-2026-{number}"],
        "summary": prose(rng, vocabulary, 9),
        "details": prose(rng, vocabulary, 100 if is_malware else rng.randint(30, 500)),
        "affected": [
            {
                "package": {"name": project, "ecosystem": "PyPI", "purl": f"pkg:pypi/{project}"},
                "ranges": [{"type": "ECOSYSTEM", "events": events}],
                "versions": [f"0.{i // 7}.{i % 7}" for i in range(count)],
            }
        ],
        "references": [
            {"type": "WEB", "url": f"https://code.example/{project}/{rng.randbytes(20).hex()}"}
            for _ in range(1 if is_malware else 8)
        ],
        "database_specific": {"origins": [origin], "cwe_ids": ["CWE-20"], "severity": "HIGH"},
    }


def write_dump(path: Path, findings: int, projects: int) -> int:
    """A tenth of the flawed projects are in the index. Returns the unpacked size."""
    rng = random.Random(1)
    vocabulary = [rng.randbytes(rng.randint(1, 5)).hex() for _ in range(5000)]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(RECORDS):
            flawed = rng.randrange(FLAWED_PROJECTS)
            is_hit = number >= RECORDS - findings
            if number < MALWARE_RECORDS:
                project = f"typo{number}"
            else:
                is_ours = is_hit or flawed % 10 == 0
                project = f"p{flawed // 10 % projects}" if is_ours else f"other{flawed}"
            record = make_record(rng, vocabulary, number, project, int(is_hit))
            archive.writestr(f"{record['id']}.json", json.dumps(record, indent=2))
        return sum(member.file_size for member in archive.infolist())


def write_upstream(folder: Path, projects: int) -> None:
    pins = []
    for number in range(RELEASES):
        name, version = f"p{number % projects}", f"1.{number // projects}"
        (folder / "upstream" / name).mkdir(parents=True, exist_ok=True)
        write_wheel(folder / "upstream" / name, name, version, [])
        pins.append(f"{name}=={version}\n")
    (folder / "pins.txt").write_text("".join(pins))


def run(program: Path, config: Path, *args: str) -> tuple[float, bytes]:
    before = cpu_of_children()
    done = subprocess.run([program, "-c", config, *args], capture_output=True)
    if done.returncode != (args[0] == "audit"):
        raise SystemExit(f"error: {args[0]} ended with {done.returncode}\n{done.stderr.decode()}")
    return cpu_of_children() - before, done.stdout


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--program", type=Path, default=Path(__file__).parents[1] / "build/pinwheel"
    )
    parser.add_argument("--projects", type=int, default=2500, help="among the 5,000 releases")
    parser.add_argument("--findings", type=int, default=200, choices=range(1, 5001), metavar="N")
    parser.add_argument("--rounds", type=int, default=21, help="of idle syncs")
    parser.add_argument("--keep", type=Path, help="a new folder to work in, which is left")
    options = parser.parse_args()
    program: Path = options.program.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        folder: Path = options.keep or Path(scratch)
        write_upstream(folder, options.projects)
        unpacked = write_dump(folder / "all.zip", options.findings, options.projects)
        packed = (folder / "all.zip").stat().st_size
        plain, advised = folder / "plain.conf", folder / "advised.conf"
        plain.write_text(CONFIG.format("plain", ""))
        advised.write_text(CONFIG.format("advised", "advisories = all.zip"))
        for config in (plain, advised):
            run(program, config, "sync", "--quiet")
        firsts = []
        for _ in range(5):
            (folder / "advised/state/advisories.db").unlink()
            firsts.append(run(program, advised, "audit")[0])
        later, output = run(program, advised, "audit", "--json")
        idle = [
            [run(program, config, "sync", "--quiet")[0] for config in (plain, advised)]
            for _ in range(options.rounds)
        ]

    report = json.loads(output)
    counts = report["checked"], report["dump"]["records"], len(report["findings"])
    if counts != (RELEASES, RECORDS, options.findings):
        raise SystemExit(f"error: the audit has {counts} releases, records and findings")
    first = statistics.median(firsts)
    without, with_dump = (statistics.median(column) for column in zip(*idle, strict=True))
    print(f"The dump has {packed / 1e6:.0f} MB, and {unpacked / 1e6:.0f} MB unpacked.\n")
    print("| | CPU s |\n|---|---|")
    print(f"| first audit | {first:.2f} |\n| later audit | {later:.2f} |")
    print(f"| idle sync, no advisories | {without:.3f} |")
    print(f"| idle sync, with them | {with_dump:.3f} ({with_dump / without - 1:+.1%}) |")
    if first > 2 or with_dump > 1.1 * without:
        raise SystemExit("error: that is too slow")


if __name__ == "__main__":
    main()
