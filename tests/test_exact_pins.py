"""Exact pins that need nothing are solved without a search, and must get what a search gives.

PINWHEEL_SEEDS sets how many catalogues are tried.
"""

import os
import random

import pytest
from harness.wheels import ARM, WIN, X86

SEEDS = range(int(os.environ.get("PINWHEEL_SEEDS", 20)))
PROJECTS = [f"p{number}" for number in range(4)]
VERSIONS = ["1.0", "1.0+local", "2.0", "3.0rc1"]
MARKERS = ["sys_platform == 'win32'", "python_version < '3.12'", "extra == 'x'"]


def stock_at_random(rng, upstream):
    """Few wheels need anything, so most lists need no search on most targets."""
    for project in PROJECTS:
        for version in VERSIONS:
            yanked = "broken" if rng.random() < 0.15 else None
            python = rng.choice([None, None, None, ">=3.12"])
            for tag in rng.choice([["py3-none-any"], ["py3-none-any", X86], [X86, ARM, WIN]]):
                requires = [f"helper; {rng.choice(MARKERS)}"] * (rng.random() < 0.2)
                upstream.add(project, version, requires, tag=tag, python=python).yanked = yanked
    upstream.add("helper", "1")
    upstream.add("spare", "1")


def exact_pin(rng, project):
    marker = f"; {rng.choice(MARKERS[:2])}" * (rng.random() < 0.2)
    return f"{project}{rng.choice(['', '[x]'])}=={rng.choice(VERSIONS)}{marker}"


def planned(mirror, pins):
    mirror.pin(*pins)
    result = mirror.json("sync", "--dry-run", code=None)
    files = {file["filename"] for file in result["indexes"][0]["added"]}
    return files - {"spare-1-py3-none-any.whl"}, result["problems"]


@pytest.mark.parametrize("seed", SEEDS)
def test_exact_pins_get_what_a_search_gives(seed, mirror, upstream):
    rng = random.Random(seed)
    stock_at_random(rng, upstream)
    mirror.settings["platforms"] = "linux_x86_64, linux_aarch64, win_amd64"
    mirror.write("pins/limits.txt", f"{rng.choice(PROJECTS)}!=1.0+local; {rng.choice(MARKERS[:2])}")
    repeated = rng.sample(PROJECTS, rng.choice([0, 0, 1]))
    pins = ["-c limits.txt", *(exact_pin(rng, project) for project in PROJECTS + repeated)]

    files, problems = planned(mirror, pins)
    # A pin with no version makes the whole list need a search.
    assert files and (files, problems) == planned(mirror, [*pins, "spare"])
