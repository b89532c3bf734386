"""Installs docopt, which has only an sdist, from the mirror alone.

Usage: PYTHONPATH=tests python tests/long/real_sdist.py FOLDER
Fill FOLDER first: pip download --dest FOLDER docopt setuptools
"""

import sys
import tempfile
from pathlib import Path

from harness.clients import pip_install, uv_install
from harness.mirror import Mirror
from harness.upstream import Upstream
from harness.wheels import Dist

if __name__ == "__main__":
    upstream = Upstream()
    for path in Path(sys.argv[1]).iterdir():
        name, version, *_ = path.name.removesuffix(".tar.gz").split("-")
        upstream.put(Dist(name, version, path.name, path.read_bytes(), None))
    with tempfile.TemporaryDirectory() as scratch:
        mirror = Mirror(Path(scratch), upstream.url)
        mirror.pin("docopt==0.6.2", sdists="yes", allow="unknown-dependencies:docopt")
        assert not (done := mirror.sync()).stderr, done.stderr
        upstream.close()
        for install in pip_install, uv_install:
            assert install(mirror.url(), "docopt") == {"docopt==0.6.2"}
        print("pip and uv built it from", sorted(mirror.releases()))
