#!/usr/bin/env python3
"""Mirrors a wheel of over 4 GiB from loopback, with a cut beyond 4 GiB and a resume.

It needs that much room in TMPDIR, and deletes its files afterwards.
"""

import hashlib
import io
import os
import re
import resource
import sys
import tempfile
import time
import zipfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from harness.mirror import Mirror
from harness.upstream import Upstream
from harness.wheels import wheel

MIB = 2**20
PAYLOAD = 2**32 + 128 * MIB
CUT_AT = 2**32 + 64 * MIB
ZEROS = bytes(8 * MIB)


class SparseFile(io.FileIO):
    def write(self, data):
        if data != ZEROS:
            return super().write(data)
        self.seek(len(data), os.SEEK_CUR)
        return len(data)


def write_wheel(path, small):
    """METADATA lies past 4 GiB. Numbers among the zeros make a misplaced byte range show."""
    with SparseFile(path, "w") as file, zipfile.ZipFile(file, "w") as archive:
        with archive.open("huge/payload.bin", "w", force_zip64=True) as payload:
            for number in range(PAYLOAD // len(ZEROS)):
                payload.write(b"%d" % number)
                payload.write(ZEROS)
        with zipfile.ZipFile(io.BytesIO(small.data)) as source:
            for name in source.namelist():
                archive.writestr(name, source.read(name))


def sha256_of(path):
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(MIB):
            digest.update(chunk)
    return digest.hexdigest()


class Sender:
    """Serves the file by ranges. The first answer that gets to CUT_AT ends there."""

    def __init__(self, path):
        self.path, self.size, self.has_cut = path, path.stat().st_size, False
        self.starts = []

    def __call__(self, handler):
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", handler.headers.get("Range", ""))
        first = int(wanted[1]) if wanted else 0
        end = min(int(wanted[2]) + 1, self.size) if wanted and wanted[2] else self.size
        self.starts.append(first)
        headers = {"Content-Length": end - first, "ETag": '"huge"', "Accept-Ranges": "bytes"}
        if wanted:
            headers["Content-Range"] = f"bytes {first}-{end - 1}/{self.size}"
        handler.reply(206 if wanted else 200, headers=headers)
        cuts = not self.has_cut and first < CUT_AT < end
        with self.path.open("rb") as file:
            file.seek(first)
            try:
                handler.connection.sendfile(file, first, (CUT_AT if cuts else end) - first)
            finally:  # the client may hang up, having asked for the rest on another connection
                handler.record.sent += file.tell() - first
        self.has_cut |= cuts
        handler.close_connection |= cuts


def main():
    upstream = Upstream()
    dist = upstream.put(wheel("huge", "1.0"))
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, dist.filename)
        write_wheel(path, dist)
        dist.size, dist.hashes = path.stat().st_size, {"sha256": sha256_of(path)}
        print(f"{dist.filename} has {dist.size:,} bytes")
        upstream.fail(r"\.whl$", sender := Sender(path))
        mirror = Mirror(Path(scratch, "mirror"), upstream.url)
        mirror.pin("huge==1.0")

        start = time.monotonic()
        mirror.sync(timeout=1800)
        requests = upstream.asked(r"\.whl$")
        sent = sum(request.sent for request in requests)
        print(f"{sent:,} bytes in {len(requests)} requests, in {time.monotonic() - start:.0f} s")
        assert sender.has_cut and any(2**32 < start <= CUT_AT for start in sender.starts)
        assert sent < dist.size * 1.05, "it started again"

        link = mirror.links()[dist.filename]
        assert sha256_of(link.path) == link.sha256 == dist.hashes["sha256"]
        assert Path(f"{link.path}.metadata").read_bytes() == dist.metadata
        assert mirror.query("SELECT size FROM index_files") == [(dist.size,)]
        mirror.run("verify", timeout=1800)
    upstream.close()
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"published whole, in at most {peak:.0f} MiB of memory")


if __name__ == "__main__":
    main()
