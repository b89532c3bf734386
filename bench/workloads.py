"""Wheels of a given shape, and the pages that an index would have for them."""

import hashlib
import json
import random
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

MB = 1_000_000
BIG_SIZES_MB = (420, 350, 210, 200, 190, 170, 145, 90, 60, 60, 40, 10, 2, 1, 0.1)
UPLOAD_TIME = "2025-08-04T12:00:00.000000Z"
CUDA_PLATFORMS = ("manylinux_2_27_x86_64", "manylinux_2_27_aarch64", "win_amd64")
# The CUDA 13.0 libraries: version, and what each needs.
CUDA = {
    "cublas": ("13.0.0.19", []),
    "cuda-cupti": ("13.0.48", []),
    "cuda-nvrtc": ("13.0.48", []),
    "cuda-runtime": ("13.0.48", []),
    "cudnn-cu13": ("9.13.0.50", ["cublas"]),
    "cufft": ("12.0.0.15", ["nvjitlink"]),
    "cufile": ("1.15.0.42", []),
    "curand": ("10.4.0.35", []),
    "cusolver": ("12.0.3.29", ["cublas", "nvjitlink", "cusparse"]),
    "cusparse": ("12.6.2.49", ["nvjitlink"]),
    "cusparselt-cu13": ("0.8.0", []),
    "nccl-cu13": ("2.27.7", []),
    "nvjitlink": ("13.0.39", []),
    "nvshmem-cu13": ("3.3.24", []),
    "nvtx": ("13.0.39", []),
}


@dataclass
class Wheel:
    project: str
    version: str
    size: int  # of its payload, until it is written
    platform: str = "any"
    requires: list[str] = field(default_factory=list)
    pinned: bool = True
    sha256: str = ""

    @property
    def stem(self) -> str:
        return f"{self.project.replace('-', '_')}-{self.version}"

    @property
    def filename(self) -> str:
        return f"{self.stem}-py3-none-{self.platform}.whl"

    @property
    def path(self) -> str:
        return f"packages/{self.project}/{self.filename}"

    @property
    def metadata(self) -> bytes:
        lines = ["Metadata-Version: 2.1", f"Name: {self.project}", f"Version: {self.version}"]
        lines += [f"Requires-Dist: {requirement}" for requirement in self.requires]
        return "\n".join([*lines, ""]).encode()

    def write(self, site: Path) -> None:
        path = site / self.path
        path.parent.mkdir(parents=True, exist_ok=True)
        noise = random.Random(self.filename)
        info = f"{self.stem}.dist-info"
        with zipfile.ZipFile(path, "w") as archive:
            with archive.open(f"{self.stem}.bin", "w") as payload:
                for start in range(0, self.size, MB):
                    payload.write(noise.randbytes(min(MB, self.size - start)))
            archive.writestr(f"{info}/METADATA", self.metadata)
            archive.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
            archive.writestr(f"{info}/RECORD", "")
        Path(f"{path}.metadata").write_bytes(self.metadata)
        digest = hashlib.sha256()
        with path.open("rb") as stream:
            while block := stream.read(MB):
                digest.update(block)
        self.size, self.sha256 = path.stat().st_size, digest.hexdigest()


def big() -> Iterator[Wheel]:
    for number, size in enumerate(BIG_SIZES_MB):
        yield Wheel(f"big-{number:02}", "1.0", int(size * MB))


def wide(projects: int) -> Iterator[Wheel]:
    for number in range(projects):
        for minor in range(5):
            yield Wheel(f"wide-{number:05}", f"1.{minor}", 20_000)


def cuda(copies: int) -> Iterator[Wheel]:
    """The wheels are stand-ins, just too large to be fetched for their metadata."""
    for prefix in ["nvidia", *(f"copy{number}" for number in range(1, copies))]:
        for name, (version, needs) in CUDA.items():
            requires = [f"{prefix}-{need}" for need in needs]
            for platform in CUDA_PLATFORMS:
                yield Wheel(f"{prefix}-{name}", version, 600_000, platform, requires)
    pins = [f"nvidia-{name}=={CUDA[name][0]}" for name in CUDA if not name.endswith("-cu13")]
    yield Wheel("cuda-toolkit", "13.0.0", 0, requires=pins, pinned=False)


def lock_step(versions: int) -> Iterator[Wheel]:
    """boto3 and s3fs: each sdk needs its own core, and aio holds core half way."""
    for number in range(1, versions + 1):
        yield Wheel("sdk", f"1.{number}", 0, requires=[f"core==1.{number}"])
        yield Wheel("core", f"1.{number}", 0)
    yield Wheel("fs", "1.0", 0, requires=["aio"])
    yield Wheel("aio", "1.0", 0, requires=[f"core<=1.{versions // 2}"])


def nightlies(nights: int) -> Iterator[Wheel]:
    """One need moves every night, one is a range that moves, and one stays."""
    for night in range(nights):
        needs = [f"triton==3.{night}", f"cudnn>=9.{night // 10}", "cublas"]
        yield Wheel("torch", f"2.10.0.dev{night}", 0, requires=needs)
        yield Wheel("triton", f"3.{night}", 0, pinned=False)
    for number in range(nights // 10):
        yield Wheel("cudnn", f"9.{number}", 0, requires=["cublas"], pinned=False)
    yield Wheel("cublas", "13.0", 0, pinned=False)


def chain(depth: int) -> Iterator[Wheel]:
    for number in range(depth):
        needs = [f"link-{number + 1}"] * (number + 1 < depth)
        yield Wheel(f"link-{number}", "1.0", 0, requires=needs, pinned=number == 0)


def web(projects: int) -> Iterator[Wheel]:
    """Two versions of each project, which needs four of those before it."""
    choice = random.Random(projects)
    for number in range(projects):
        needs = [f"web-{other}" for other in choice.sample(range(number), min(number, 4))]
        for version in ("1.0", "2.0"):
            yield Wheel(f"web-{number}", version, 0, requires=needs)


SHAPES: dict[str, Callable[[], Iterator[Wheel]]] = {
    "big": big,
    "wide": lambda: wide(1000),
    "wide10": lambda: wide(10_000),
    "cuda": lambda: cuda(1),
    "cuda6": lambda: cuda(6),
    **{f"lockstep{size}": partial(lock_step, size) for size in (200, 600, 2000)},
    **{f"nightlies{size}": partial(nightlies, size) for size in (500, 5000)},
    **{f"chain{size}": partial(chain, size) for size in (200, 2000)},
    **{f"web{size}": partial(web, size) for size in (200, 2000)},
}


def write_json(path: Path, document: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(document))


class Workload:
    """Its wheels are made once, and kept in `work` for the next run."""

    def __init__(self, work: Path, name: str) -> None:
        self.site = work / "sites" / name
        manifest = self.site / "manifest.json"
        if not manifest.exists():
            wheels = list(SHAPES[name]())
            for wheel in wheels:
                wheel.write(self.site)
            write_json(manifest, [asdict(wheel) for wheel in wheels])
        self.wheels = [Wheel(**fields) for fields in json.loads(manifest.read_text())]
        self.pin_lines = ["sdk", "fs"] if name.startswith("lockstep") else None
        self.size = sum(wheel.size for wheel in self.wheels)
        self.projects: dict[str, list[Wheel]] = {}
        for wheel in self.wheels:
            self.projects.setdefault(wheel.project, []).append(wheel)

    @property
    def pins(self) -> dict[str, list[str]]:
        """Project to versions."""
        pinned = {name: wheels for name, wheels in self.projects.items() if wheels[0].pinned}
        return {name: sorted({w.version for w in wheels}) for name, wheels in pinned.items()}

    def write_pages(self, file_host: str) -> None:
        meta = {"api-version": "1.1", "_last-serial": 1}
        listing = [{"name": name, "_last-serial": 1} for name in self.projects]
        write_json(self.site / "simple/index.json", {"meta": meta, "projects": listing})
        for name, wheels in self.projects.items():
            files = [simple_entry(wheel, file_host) for wheel in wheels]
            versions = sorted({wheel.version for wheel in wheels})
            page = {"meta": meta, "name": name, "versions": versions, "files": files}
            write_json(self.site / f"simple/{name}/index.json", page)
            releases = {
                version: [legacy_entry(w, file_host) for w in wheels if w.version == version]
                for version in versions
            }
            info = {"name": name, "version": versions[-1]}
            legacy = {"info": info, "last_serial": 1, "releases": releases}
            write_json(self.site / f"pypi/{name}/json", legacy)


def simple_entry(wheel: Wheel, file_host: str) -> dict[str, object]:
    return {
        "filename": wheel.filename,
        "url": f"{file_host}/{wheel.path}",
        "hashes": {"sha256": wheel.sha256},
        "size": wheel.size,
        "requires-python": ">=3",
        "upload-time": UPLOAD_TIME,
        "yanked": False,
        "core-metadata": {"sha256": hashlib.sha256(wheel.metadata).hexdigest()},
    }


def legacy_entry(wheel: Wheel, file_host: str) -> dict[str, object]:
    """For the older JSON API, which bandersnatch reads."""
    return {
        "filename": wheel.filename,
        "url": f"{file_host}/{wheel.path}",
        "digests": {"sha256": wheel.sha256},
        "size": wheel.size,
        "requires_python": ">=3",
        "upload_time_iso_8601": UPLOAD_TIME,
        "yanked": False,
        "packagetype": "bdist_wheel",
        "python_version": "py3",
    }
