"""OSV records, and dumps of them."""

import json
import os
import time
import zipfile

DAY = 24 * 60 * 60


def events(*steps):
    """events("introduced 0", "fixed 1.1") is one range."""
    return {"type": "ECOSYSTEM", "events": [dict([step.split()]) for step in steps]}


def record(name, project, *versions, fixed=None, ranges=(), **fields):
    """It affects `versions`, all before `fixed`, and `ranges`."""
    affected = {"package": {"ecosystem": "PyPI", "name": project}, "versions": versions}
    if fixed or ranges:
        affected["ranges"] = ranges or [events("introduced 0", f"fixed {fixed}")]
    return {"id": name, "modified": "2025-01-01T00:00:00Z", "affected": [affected], **fields}


UNRELATED = record("PYSEC-0", "unrelated", "1")


def write_zip(path, *records, files=None):
    """`files` has further members, by name."""
    members = {f"{item['id']}.json": json.dumps(item) for item in records}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in {**members, **(files or {})}.items():
            archive.writestr(name, content)
    return path


def publish(mirror, *records, files=None, days_old=0):
    """Makes them the mirror's advisories."""
    path = write_zip(mirror.folder / "osv.zip", *records, files=files)
    os.utime(path, (time.time() - days_old * DAY,) * 2)
    mirror.settings["advisories"] = path.name
    return path
