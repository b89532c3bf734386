#!/usr/bin/env python3
"""Plans a uv.lock of 2,000 packages, flat and as one chain. Fails if planning takes a second of
processor time, or if the chain takes more round trips than the flat lock by over a half."""

import argparse
import statistics
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from server import Server, round_trips, serve
from tools import cpu_of_children
from workloads import SHAPES, Wheel, Workload

PACKAGES = 2000
PLATFORMS = ("manylinux_2_17_x86_64", "manylinux_2_17_aarch64", "win_amd64")
# Every fourth package is compiled, and the lock also lists its wheels that no target can use.
FOREIGN = [
    f"cp3{minor}-cp3{minor}-{platform}"
    for minor in range(10, 15)
    for platform in ("macosx_11_0_arm64", "macosx_10_9_x86_64", "musllinux_1_2_x86_64", "win32")
]
DELAY = 0.02
CONFIG = """[mirror]
root = public
state = state
upstream = {}/simple/
ca_bundle = {}
platforms = linux_x86_64, linux_aarch64, win_amd64
pythons = 3.10, 3.11, 3.12, 3.13, 3.14
[index bench]
pins = uv.lock
"""


def packages(is_chain: bool) -> Iterator[Wheel]:
    for number in range(PACKAGES):
        needs = [f"part-{number + 1}"] * (is_chain and number + 1 < PACKAGES)
        for platform in PLATFORMS if number % 4 == 0 else ("any",):
            yield Wheel(f"part-{number}", "1.0", 0, platform, needs, number == 0 or not is_chain)


def dependencies(names: list[str]) -> str:
    return "dependencies = [\n" + "".join(f'    {{ name = "{n}" }},\n' for n in names) + "]\n"


def lock_text(workload: Workload) -> str:
    text = 'version = 1\nrequires-python = ">=3.10"\n\n[[package]]\nname = "project"\n'
    text += f'version = "1"\nsource = {{ virtual = "." }}\n{dependencies(list(workload.pins))}'
    for name, wheels in workload.projects.items():
        files = [(wheel.filename, wheel.sha256) for wheel in wheels]
        files += [(f"{wheels[0].stem}-{tag}.whl", "0" * 64) for tag in FOREIGN if len(wheels) > 1]
        text += f'\n[[package]]\nname = "{name}"\nversion = "1.0"\n'
        text += 'source = { registry = "https://index.example/simple" }\n'
        text += f"{dependencies(wheels[0].requires)}wheels = [\n"
        for filename, sha256 in files:
            text += f'    {{ url = "https://files.example/packages/{sha256}/{filename}", '
            text += f'hash = "sha256:{sha256}", size = 1000 }},\n'
        text += "]\n"
    return text


def plan(program: Path, folder: Path, *options: str) -> float:
    before = cpu_of_children()
    command = [str(program), "-c", str(folder / "pinwheel.conf"), "sync", "--dry-run", "--quiet"]
    subprocess.run([*command, *options], check=True)
    return cpu_of_children() - before


def measure(program: Path, server: Server, folder: Path) -> tuple[float, float, int]:
    """Processor time with nothing cached, the same with everything, and the round trips."""
    (folder / "pinwheel.conf").write_text(CONFIG.format(server.pages, server.authority))
    (folder / "uv.lock").write_text(lock_text(server.workload))
    cold = plan(program, folder)
    trips = round_trips(server.take_hits())
    cached = statistics.median(plan(program, folder, "--offline") for _ in range(5))
    return cold, cached, trips


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--program", type=Path, default=Path(__file__).parents[1] / "build/pinwheel"
    )
    program: Path = parser.parse_args().program.resolve()
    results = {}
    for shape in "flat", "chain":
        SHAPES[shape] = partial(packages, shape == "chain")
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            with serve(Workload(folder, shape), folder / "nginx", tls=True, delay=DELAY) as server:
                results[shape] = measure(program, server, folder)
        print("{}: {:.2f} s cold, {:.2f} s cached, {} round trips".format(shape, *results[shape]))
    if max(cached for _, cached, _ in results.values()) >= 1:
        raise SystemExit("planning takes a second or more")
    if results["chain"][2] > 1.5 * results["flat"][2]:
        raise SystemExit("the round trips grow with the depth")


if __name__ == "__main__":
    main()
