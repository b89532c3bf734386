"""A config, its pin lists and the program, in a scratch folder."""

import contextlib
import json
import os
import sqlite3
import subprocess
from pathlib import Path

from . import tree

SOURCE = Path(__file__).resolve().parents[2]
PINWHEEL = os.path.abspath(os.environ.get("PINWHEEL", SOURCE / "build/pinwheel"))
INDEX = "nightly/cu130"


def cron_environment(**more):
    """Nearly empty, but for what the sanitizers need."""
    kept = {k: v for k, v in os.environ.items() if k in ("PATH", "G_SLICE") or "SAN_OPTIONS" in k}
    return {**kept, **more}


def section(title, keys):
    return f"[{title}]\n" + "".join(f"{k} = {v}\n" for k, v in keys.items() if v is not None)


class Mirror:
    """Change `settings`, `indexes` and `extra` freely: each run writes the config again."""

    def __init__(self, folder, upstream):
        self.folder = folder
        self.root, self.state = folder / "public", folder / "state"
        self.config = folder / "pinwheel.conf"
        self.settings = {
            "root": "public",
            "state": "state",
            "upstream": upstream,
            "platforms": "linux_x86_64",
            "pythons": "3.10, 3.11, 3.12, 3.13, 3.14",
            "retries": 0,
        }
        self.indexes = {}
        self.extra = ""
        folder.mkdir(parents=True, exist_ok=True)

    def pin(self, *lines, index=INDEX, **keys):
        """Replaces the index's pin list, pins/NAME.txt, and sets keys of its section."""
        name = f"pins/{index.replace('/', '-')}.txt"
        self.write(name, *lines)
        self.indexes.setdefault(index, {}).update({"pins": name, **keys})

    def block(self, *lines):
        self.write("blocked.txt", *lines)
        self.settings["block"] = "blocked.txt"

    def write(self, name, *lines):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{line}\n" for line in lines))
        return path

    def command(self, *args):
        sections = [section(f"index {name}", keys) for name, keys in self.indexes.items()]
        self.config.write_text("\n".join([section("mirror", self.settings), *sections, self.extra]))
        return [PINWHEEL, "-c", str(self.config), *map(str, args)]

    def run(self, *args, code=0, env=None, **options):
        """Asserts the exit code, unless it is None."""
        options = {"capture_output": True, "text": True, "timeout": 300, **options}
        done = subprocess.run(self.command(*args), env=cron_environment(**(env or {})), **options)
        assert code in (None, done.returncode), f"{done.returncode}\n{done.stdout}{done.stderr}"
        return done

    def start(self, *args):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen(self.command(*args), env=cron_environment(), **pipes)

    def sync(self, *args, **options):
        return self.run("sync", *args, **options)

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def query(self, sql, *parameters):
        with contextlib.closing(sqlite3.connect(self.state / "pinwheel.db")) as db:
            return db.execute(sql, parameters).fetchall()

    def url(self, index=INDEX):
        return (self.root / index).as_uri()

    def links(self, index=INDEX):
        """Filename to tree.Link, from the pages."""
        return tree.all_links(self.root / index)

    def releases(self, index=INDEX):
        """{"a==1.0", ...}, from the pages."""
        names = [name.removesuffix(".tar.gz").split("-") for name in self.links(index)]
        return {f"{name.replace('_', '-')}=={version}" for name, version, *_ in names}

    def assert_whole(self):
        for index in self.indexes:
            tree.assert_whole(self.root / index)
