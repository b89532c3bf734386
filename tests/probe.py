"""Asks the C parsers through tests/unit/probe, which `make check` builds beside the program."""

import json
import subprocess
from pathlib import Path

from harness.mirror import PINWHEEL, cron_environment

PROBE = Path(PINWHEEL).parent / "tests/unit/probe"


def ask_all(questions, cwd=None, **env):
    assert PROBE.exists(), f"{PROBE} is missing: run `make check` first"
    lines = "".join(json.dumps(question) + "\n" for question in questions)
    done = subprocess.run(
        [PROBE], input=lines, capture_output=True, text=True, cwd=cwd, env=cron_environment(**env)
    )
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def ask(*question, **options):
    return ask_all([question], **options)[0]
