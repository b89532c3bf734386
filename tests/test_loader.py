"""The real loader judges random sets of libraries, and pinwheel must agree with it.

PINWHEEL_SEEDS=N tries N times as many.
"""

import os
import random
import subprocess
import sys
from dataclasses import dataclass

import pytest
from harness.clients import uv_install
from harness.libraries import library

SETS = 12
LIBC = ["strlen", "qsort", "dlsym"]
# Loads what it can into the global scope until nothing more loads, as Python packages do by hand.
LOAD_ALL = """
import ctypes, os, pathlib, sys
left = sorted(pathlib.Path(sys.argv[1]).rglob("lib*.so.*"))
for _ in list(left):
    for path in list(left):
        try:
            ctypes.CDLL(path, os.RTLD_NOW | os.RTLD_GLOBAL)
            left.remove(path)
        except OSError:
            pass
print(*sorted({path.parent.name for path in left}))
"""


@dataclass
class Library:
    project: str
    stem: str
    major: int
    symbols: list


def draw_library(draw, project, name, earlier):
    """It mostly fits the earlier libraries. Now and then it was built against other releases."""
    made = Library(project, f"lib{name}.so", draw.randint(1, 3), [f"{name}_{n}" for n in "abc"])
    needs, uses = [], draw.sample(LIBC, draw.randint(0, 2))
    for other in draw.sample(earlier, draw.randint(0, min(3, len(earlier)))):
        uses += draw.sample(other.symbols, draw.randint(0, 2))
        if draw.random() < 0.06:
            uses.append(f"{other.symbols[0]}_later")
        if draw.random() < 0.85:
            needs.append(f"{other.stem}.{other.major + (draw.random() < 0.06)}")
    weak = f"{name}_optional" * (draw.random() < 0.3)
    soname = f"{made.stem}.{made.major}"
    flags = draw.choice(["", "-s", "-Wl,--hash-style=sysv", "-Wl,-z,now"])
    parts = map(" ".join, (made.symbols, uses, needs))
    return made, {f"{project}/{soname}": library(soname, *parts, weak=weak, flags=flags)}


def draw_set(draw, upstream, number):
    libraries, projects = [], []
    for letter in "pqrs"[: draw.randint(2, 4)]:
        project, members = f"set{number}{letter}", {}
        for name in "xy"[: draw.randint(1, 2)]:
            made, member = draw_library(draw, project, letter + name, libraries)
            libraries.append(made)
            members |= member
        upstream.add(project, "1.0", members=members)
        projects.append(project)
    return projects


@pytest.mark.parametrize("seed", range(2 * int(os.environ.get("PINWHEEL_SEEDS", 1))))
def test_the_loader_agrees(mirror, upstream, tmp_path, seed):
    draw = random.Random(seed)
    mirror.settings |= {"platforms": f"linux_{os.uname().machine}", "pythons": "3.12"}
    sets = {f"set{number}": draw_set(draw, upstream, number) for number in range(SETS)}
    for index, projects in sets.items():
        mirror.pin(*projects, index=index)
    problems = mirror.json("sync")["problems"]
    assert {problem["code"] for problem in problems} <= {"unloadable"}

    for index, projects in sets.items():
        uv_install(mirror.url(index), *projects, target=tmp_path / index)
        command = [sys.executable, "-IS", "-c", LOAD_ALL, tmp_path / index]
        failing = subprocess.check_output(command, text=True).split()
        blamed = sorted({p["subject"] for p in problems if p["index"] == index})
        # pinwheel names the cause; the loader also fails for all that depend on it.
        assert blamed[:1] == failing[:1] and set(blamed) <= set(failing), index
        mirror.run("check", index, code=int(bool(failing)))
