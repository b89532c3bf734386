#!/usr/bin/env python3
"""Kills syncs at random, and breaks their upstream, while a client reads the index from nginx."""

import argparse
import collections
import hashlib
import http.client
import os
import random
import signal
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from harness import invariants
from harness.mirror import INDEX, Mirror
from harness.nginx import free_port, nginx
from harness.upstream import Upstream, cut, stall, status

# Each needs the same version of the next.
CHAIN = ("app", "lib", "base")


def garble(handler):
    code, body, headers = handler.normal_reply()
    handler.reply(code, bytes(reversed(body)), headers)


def hang_up(handler):
    handler.close_connection = True


FAULTS = {
    "503": status(503),
    "429": status(429, {"Retry-After": 0}),
    "404": status(404),
    "cut": cut(0.6),
    "stall": stall(0.4),
    "garble": garble,
    "hang-up": hang_up,
}


class Client:
    """Follows the chain as an installer would, and remembers every file that it was ever shown."""

    def __init__(self, port, seed):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
        self.random = random.Random(seed)
        self.seen = collections.defaultdict(set)
        self.installs = 0
        self.done = threading.Event()

    def get(self, path):
        self.connection.request("GET", f"/{quote(path)}")
        reply = self.connection.getresponse()
        body = reply.read()
        assert reply.status == 200, f"{path}: {reply.status}"
        return body

    def read_page(self, project, form):
        links = invariants.parse_page.__wrapped__(form, self.get(f"{INDEX}/{project}/{form}"))
        files = {link[:2] for link in links}
        assert files >= self.seen[project, form], f"{project}/{form} has lost a file"
        self.seen[project, form] = files
        return {invariants.release_of(link[0])[1]: link for link in links}

    def install(self):
        form, version = self.random.choice(invariants.FORMS), None
        for project in CHAIN:
            links = self.read_page(project, form)
            version = version or self.random.choice([max(links), self.random.choice(list(links))])
            assert version in links, f"{project} {version} is needed, and not listed"
            path, sha256, metadata_sha256, _ = links[version]
            assert hashlib.sha256(self.get(path)).hexdigest() == sha256, path
            assert hashlib.sha256(self.get(f"{path}.metadata")).hexdigest() == metadata_sha256
        self.installs += 1

    def run(self):
        while not self.done.wait(0.01):
            self.install()


class Soak:
    def __init__(self, mirror, upstream, seed):
        self.mirror, self.upstream, self.random = mirror, upstream, random.Random(seed)
        self.version = 0
        self.seconds = 0.1  # about what a sync takes
        self.blows = collections.Counter()
        mirror.settings["timeout"] = 1

    def release(self):
        self.version += 1
        self.upstream.dists.clear()
        self.upstream.requests.clear()
        for project, needed in zip(CHAIN, [*CHAIN[1:], None], strict=True):
            requires = [f"{needed}=={self.version}"] if needed else []
            size = self.random.choice([0, 20_000, 300_000])
            self.upstream.add(project, str(self.version), requires, payload=size)
        self.mirror.pin(f"app=={self.version}")

    def is_published(self):
        return f"app-{self.version}-" in (self.mirror.root / INDEX / "app/index.html").read_text()

    def kill_a_sync(self):
        process = self.mirror.start("sync")
        number = self.random.choice([signal.SIGKILL] * 4 + [signal.SIGTERM, signal.SIGINT])
        try:
            process.wait(self.random.uniform(0, self.seconds))
        except subprocess.TimeoutExpired:
            process.send_signal(number)
        _, errors = process.communicate(timeout=60)
        was_hit = process.returncode == -number or "interrupted" in errors
        assert was_hit or process.returncode == 0, errors
        self.blows[number.name] += was_hit
        # This settles where the delays span a whole sync.
        self.seconds *= 1.02 if was_hit else 0.9

    def break_upstream(self):
        name = self.random.choices(list(FAULTS), [0.1 if n == "stall" else 1 for n in FAULTS])[0]
        self.upstream.fail(self.random.choice(["/simple/", "/files/", *CHAIN]), FAULTS[name], 1)
        done = self.mirror.sync(code=None)
        assert done.returncode in (0, 1), done.stderr
        assert done.returncode or self.is_published(), "a sync missed its pin, and exited 0"
        self.blows[name] += not self.upstream.faults.pop().times

    def step(self):
        if self.is_published():
            self.release()
        self.random.choice([self.kill_a_sync, self.kill_a_sync, self.break_upstream])()

    def check_the_end(self):
        self.mirror.sync()
        self.mirror.run("verify")
        view = invariants.View(invariants.read_files(self.mirror.root), INDEX)
        assert len(view.rows) == len(CHAIN) * self.version, "a release was lost"
        assert view.rows == invariants.rows_in_database(self.mirror, INDEX)
        assert not view.broken()
        assert not invariants.temporary_files(self.mirror)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000, help="kills and faults that must hit")
    parser.add_argument("--seconds", type=int, default=900, help="fail if it takes longer")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    os.umask(0o022)
    start, port, upstream = time.monotonic(), free_port(), Upstream()
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as threads:
        mirror = Mirror(Path(scratch, "mirror"), upstream.url)
        soak, client = Soak(mirror, upstream, options.seed), Client(port, options.seed)
        soak.release()
        mirror.sync()
        site = f"server {{ listen 127.0.0.1:{port}; root {mirror.root}; }}"
        with nginx(Path(scratch, "nginx"), site, port):
            reading = threads.submit(client.run)
            try:
                while soak.blows.total() < options.count and not reading.done():
                    assert time.monotonic() - start < options.seconds, f"out of time: {soak.blows}"
                    soak.step()
            finally:
                client.done.set()
            reading.result()
        soak.check_the_end()
    upstream.close()
    print(", ".join(f"{count} {name}" for name, count in soak.blows.most_common()))
    print(f"{soak.version} releases and {client.installs} installs: no broken link, nothing lost")
    print(f"{time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()
