"""Small wheels and sdists that really install."""

import base64
import hashlib
import io
import random
import re
import tarfile
import zipfile
from dataclasses import dataclass

X86 = "py3-none-manylinux_2_27_x86_64"
ARM = "py3-none-manylinux_2_27_aarch64"
WIN = "py3-none-win_amd64"


def normalize(name):
    return re.sub(r"[-_.]+", "-", name).lower()


@dataclass
class Dist:
    """A file, and what an upstream says about it. A test may change any field between syncs."""

    project: str
    version: str
    filename: str
    data: bytes
    metadata: bytes | None
    requires_python: str | None = None
    yanked: str | None = None
    upload_time: str | None = "2025-08-04T12:00:00.000000Z"
    hashes: dict | None = None  # to advertise in place of the true sha256; {} for none
    size: int | None = None  # to advertise in place of the true one

    @property
    def sha256(self):
        return hashlib.sha256(self.data).hexdigest()

    def save(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / self.filename).write_bytes(self.data)
        return folder / self.filename


def make_metadata(name, version, requires=(), python=None, summary=None, headers=()):
    lines = ["Metadata-Version: 2.2", f"Name: {name}", f"Version: {version}", *headers]
    if summary:
        lines.append(f"Summary: {summary}")
    if python:
        lines.append(f"Requires-Python: {python}")
    extras = sorted(set(re.findall(r"""extra *== *['"]([^'"]+)""", "\n".join(requires))))
    lines += [f"Provides-Extra: {extra}" for extra in extras]
    lines += [f"Requires-Dist: {requirement}" for requirement in requires]
    return "\n".join([*lines, ""]).encode()


def record_line(path, content):
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{path},sha256={digest},{len(content)}\n"


def wheel(name, version, requires=(), *, tag="py3-none-any", python=None, summary=None, payload=0,
          metadata=None, members=None):  # fmt: skip
    """`payload` adds that many random bytes; `members` come first in the zip."""
    module = normalize(name).replace("-", "_")
    info = f"{module}-{version}.dist-info"
    filename = f"{module}-{version}-{tag}.whl"
    if metadata is None:
        metadata = make_metadata(name, version, requires, python, summary)
    files = dict(members or {})
    files[f"{module}/__init__.py"] = f"__version__ = {version!r}\n".encode()
    if payload:
        files[f"{module}/payload.bin"] = random.Random(filename).randbytes(payload)
    files[f"{info}/METADATA"] = metadata
    files[f"{info}/WHEEL"] = f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n".encode()
    record = "".join(record_line(*item) for item in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            archive.writestr(zipfile.ZipInfo(path), content)
    return Dist(normalize(name), version, filename, buffer.getvalue(), metadata, python)


def sdist(name, version, requires=(), *, static=True, payload=0):
    stem = f"{normalize(name).replace('-', '_')}-{version}"
    headers = () if static else ["Dynamic: Requires-Dist"]
    info = make_metadata(name, version, requires, headers=headers)
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        member = tarfile.TarInfo(f"{stem}/PKG-INFO")
        member.size = len(info)
        archive.addfile(member, io.BytesIO(info))
        if payload:
            member = tarfile.TarInfo(f"{stem}/payload.bin")
            member.size = payload
            archive.addfile(member, io.BytesIO(random.Random(stem).randbytes(payload)))
    return Dist(normalize(name), version, f"{stem}.tar.gz", buffer.getvalue(), None)
