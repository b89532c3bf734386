"""pinwheel and its peers. Each is set up in an empty folder, told of one server, and timed."""

import os
import resource
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from server import Server

JOBS = 8
UV_CONNECTIONS = 50  # its default
PEERS = ("bandersnatch", "morgan", "pip", "uv")


@dataclass
class Cost:
    seconds: float
    cpu: float
    mib: float


def install_peers(work: Path, python: Path | None) -> Path:
    """Returns the folder of their programs. bandersnatch needs Python 3.12 or later."""
    programs = work / "peers/bin"
    if all((programs / name).exists() for name in PEERS):
        return programs
    found = python or shutil.which("python3.13") or shutil.which("python3.12")
    if not found or subprocess.run([found, "-V"], capture_output=True).returncode != 0:
        if not shutil.which("micromamba"):
            raise SystemExit("the peers need Python 3.12: give --python, or install micromamba")
        create = ["micromamba", "create", "-qy", "-c", "conda-forge", "python=3.12", "-p"]
        subprocess.run([*create, str(work / "python")], check=True)
        found = work / "python/bin/python"
    subprocess.run([found, "-m", "venv", work / "peers"], check=True)
    subprocess.run([programs / "pip", "install", "-qU", *PEERS], check=True)
    return programs


def write_lines(path: Path, lines: list[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines))


def pin_lines(server: Server) -> list[str]:
    exact = [f"{name}=={v}" for name, versions in server.workload.pins.items() for v in versions]
    return server.workload.pin_lines or exact


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass
class Tools:
    """Each method but `time` writes what a tool needs into `folder`, and returns its command."""

    program: Path
    peers: Path
    other_program: Path | None = None

    def time(self, command: str, server: Server, folder: Path) -> Cost:
        environment = {
            "PATH": f"{self.peers}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(folder),
            "PIP_CONFIG_FILE": os.devnull,
            "PINWHEEL": str(self.program),
            "BASELINE": str(self.other_program),
        }
        if server.authority:
            for name in ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "PIP_CERT"):
                environment[name] = str(server.authority)
        # GNU time starts small, whereas a child of ours would count this process's memory.
        timed = ["time", "-f", "%M", "-o", "peak.txt", "sh", "-ec", command]
        os.sync()
        with (folder / "output.txt").open("w") as output:
            start, cpu_before = time.perf_counter(), cpu_of_children()
            done = subprocess.run(timed, cwd=folder, env=environment, stdout=output, stderr=output)
            seconds, cpu = time.perf_counter() - start, cpu_of_children() - cpu_before
        if done.returncode != 0:
            raise SystemExit(f"{command}: failed\n{(folder / 'output.txt').read_text()[-2000:]}")
        return Cost(seconds, cpu, int((folder / "peak.txt").read_text()) / 1024)

    def pinwheel(
        self, server: Server, folder: Path, index: str = "[index bench]", jobs: int = JOBS
    ) -> str:
        write_lines(folder / "pins.txt", pin_lines(server))
        settings = ["[mirror]", "root = public", "state = state", f"jobs = {jobs}"]
        settings += [f"upstream = {server.pages}/simple/"]
        settings += [f"ca_bundle = {server.authority}"] if server.authority else []
        write_lines(folder / "pinwheel.conf", [*settings, index, "pins = pins.txt"])
        return '"$PINWHEEL" sync'

    def pinwheel_with_uv_connections(self, server: Server, folder: Path) -> str:
        return self.pinwheel(server, folder, jobs=UV_CONNECTIONS)

    def pinwheel_dry_run(self, server: Server, folder: Path) -> str:
        index = """[index cu130]
platforms = linux_x86_64, linux_aarch64, win_amd64
pythons = 3.10, 3.11, 3.12, 3.13, 3.13t, 3.14"""
        return f"{self.pinwheel(server, folder, index)} --dry-run"

    def baseline(self, server: Server, folder: Path) -> str:
        return self.pinwheel(server, folder).replace("$PINWHEEL", "$BASELINE")

    def baseline_dry_run(self, server: Server, folder: Path) -> str:
        return self.pinwheel_dry_run(server, folder).replace("$PINWHEEL", "$BASELINE")

    def copy(self, server: Server, folder: Path) -> str:
        wheels = server.workload.wheels
        urls = [f"{server.files}/{w.path}{suffix}" for w in wheels for suffix in ("", ".metadata")]
        write_lines(folder / "urls.txt", [f"url = {url}" for url in urls])
        parallel = f"--parallel --parallel-max {JOBS}"
        return f"curl -q -f --no-progress-meter {parallel} --remote-name-all -K urls.txt; sync"

    def disk(self, server: Server, folder: Path) -> str:
        script = Path(__file__).with_name("disk.py")
        return shlex.join([sys.executable, str(script), "all.whl", str(server.workload.size)])

    def bandersnatch(self, server: Server, folder: Path) -> str:
        settings = ["[mirror]", f"directory = {folder}/mirror", f"master = {server.pages}"]
        settings += ["allow-non-https = true", "workers = 10", "stop-on-error = true"]
        settings += ["core-metadata = false", "compare-method = stat", "timeout = 60"]
        write_lines(folder / "bandersnatch.conf", settings)
        return "bandersnatch -c bandersnatch.conf mirror"

    def morgan(self, server: Server, folder: Path) -> str:
        settings = ["[env.bench]", "os_name = posix", "sys_platform = linux"]
        settings += ["platform_machine = x86_64", "platform_system = Linux"]
        settings += ["python_version = 3.12", "python_full_version = 3.12.0"]
        settings += ["implementation_name = cpython", "platform_python_implementation = CPython"]
        settings += ["[requirements]"]
        for name, versions in server.workload.pins.items():
            settings += [f"{name} = " + "\n    ".join(f"=={version}" for version in versions)]
        write_lines(folder / "morgan.ini", settings)
        return f"morgan mirror -i . -c morgan.ini --skip-server-copy -I {server.pages}/simple/"

    def pip(self, server: Server, folder: Path) -> str:
        """pip takes one version of a project at a time."""
        pins = server.workload.pins
        commands = []
        for turn, versions in enumerate(zip(*pins.values(), strict=True)):
            lines = [f"{name}=={version}" for name, version in zip(pins, versions, strict=True)]
            write_lines(folder / f"pins-{turn}.txt", lines)
            commands.append(
                "pip download -q --no-deps --no-cache-dir --disable-pip-version-check -d wheels"
                f" --index-url {server.pages}/simple/ -r pins-{turn}.txt"
            )
        return "; ".join(commands)

    def uv(self, server: Server, folder: Path) -> str:
        write_lines(folder / "pins.txt", pin_lines(server))
        python = shlex.quote(str(self.peers / "python"))
        return (
            f"uv pip compile -q pins.txt --no-config --cache-dir cache --python {python}"
            f" --no-python-downloads --python-platform x86_64-manylinux_2_28"
            f" --index-url {server.pages}/simple/"
        )

    def openssl(self, server: Server, folder: Path) -> str:
        wheels = sorted(folder.glob("public/**/*.whl"), key=lambda path: -path.stat().st_size)
        write_lines(folder / "wheels.txt", [str(path.relative_to(folder)) for path in wheels])
        return f"xargs -n 1 -P {len(os.sched_getaffinity(0))} openssl dgst -sha256 <wheels.txt"
