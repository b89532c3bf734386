"""What the tests of publishing share."""

import os
import shutil

RCLONE = shutil.which("rclone")


def aim(mirror, to):
    mirror.extra = f"[publish copy]\nto = {to}\n"


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {str(p.relative_to(folder)): p.read_bytes() for p in files if p.name[0] != "."}


def wrap_rclone(folder, script):
    """An environment whose `rclone` is the shell script, with the real one in $RCLONE."""
    folder.mkdir()
    (folder / "rclone").write_text(f'#!/bin/sh\nRCLONE="{RCLONE}"\n{script}\n')
    (folder / "rclone").chmod(0o755)
    return {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
