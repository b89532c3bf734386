"""Random sequences of commands, against a model of what each may do.

PINWHEEL_MODEL_SEEDS=500 tries more sequences. A failure prints the steps that led to it.
"""

import os
import random
import shutil
import sys
from collections import defaultdict

import pytest
from harness import invariants
from harness.clients import client_environment, uv_resolve
from harness.installs import can_install
from harness.invariants import release_of
from harness.pip_worker import PipWorker
from harness.wheels import X86, wheel
from packaging.requirements import Requirement

STEPS = 40
SEEDS = int(os.environ.get("PINWHEEL_MODEL_SEEDS", "4"))
NIGHTLY, TEST, STABLE = INDEXES = ("nightly/cu130", "test/cu130", "nightly")
# A project may need those after it. The old name of cuBLAS is served by aliases.
PROJECTS = ("app", "lib", "nvidia-cublas", "base")
ALIAS = "nvidia-cublas-cu13"


def names(rows):
    return {filename for filename, _, _ in rows}


def covered(rows, text):
    """The filenames that a requirement names, with their aliases."""
    requirement = Requirement(text)
    projects = (
        {requirement.name, ALIAS} if requirement.name == "nvidia-cublas" else {requirement.name}
    )
    releases = {name: release_of(name) for name in names(rows)}
    return {n for n, (p, v) in releases.items() if p in projects and v in requirement.specifier}


class Model:
    def __init__(self, mirror, upstream, seed):
        self.mirror, self.upstream, self.random = mirror, upstream, random.Random(seed)
        self.newest = dict.fromkeys(PROJECTS, 0)
        self.rows = {index: set() for index in INDEXES}
        self.snapshots = {index: {} for index in INDEXES}
        self.reported = defaultdict(set)  # wheels that an error has called broken
        self.hashes = {}
        self.own, self.pins, self.blocked = [], [], []
        self.held = None  # the pins at the last rollback
        self.lost_history = False
        mirror.settings["pythons"] = "3.12"
        mirror.indexes = {NIGHTLY: {"keep": 2}, TEST: {"keep": 3}, STABLE: {"cuda": "13.0"}}
        for project in reversed(PROJECTS * 2):
            self.release(project)
        self.repin()
        self.sync()

    def requirement_on(self, project):
        version = self.random.randint(1, self.newest[project])
        forms = [project, f"{project}=={version}", f"{project}>={version}", f"{project}<={version}"]
        return self.random.choice(forms + [f"{ALIAS}=={version}"] * (project == "nvidia-cublas"))

    def some_requirements(self, projects):
        return [self.requirement_on(p) for p in projects if self.random.random() < 0.5]

    def published_release(self, index):
        rows = sorted(self.rows[index])
        project, version = release_of(self.random.choice(rows)[0]) if rows else ("app", 1)
        return f"{project}=={version}"

    def blocked_in(self, rows):
        return {name for text in self.blocked for name in covered(rows, text)}

    def open_problems(self, index, *codes):
        sql = "SELECT code, message FROM open_problems WHERE index_name = ?"
        return [message for code, message in self.mirror.query(sql, index) if code in codes]

    def named_as_broken(self, index):
        first_lines = [
            message.splitlines()[0]
            for message in self.open_problems(index, "uninstallable", "blocked-dependency")
        ]
        return {
            name
            for name in names(self.rows[index])
            if any("{} {} ".format(*release_of(name)) in line for line in first_lines)
        }

    def run(self, *args, changes=()):
        """Returns the exit code, and the rows of each index before."""
        print(*args)
        before, forecast = dict(self.rows), None
        if args[0] != "verify" and self.random.random() < 0.2:
            files = invariants.read_files(self.mirror.root)
            forecast = self.mirror.json(*args, "--dry-run", code=None)
            assert invariants.read_files(self.mirror.root) == files
        self.result = self.mirror.json(*args, code=None)
        print(" ", self.result["exit_code"], *(p["message"] for p in self.result["problems"]))
        assert self.result["exit_code"] in (0, 1, 2)
        if forecast:
            assert self.summary(forecast) == self.summary(self.result)
        files = invariants.read_files(self.mirror.root)
        for index in INDEXES:
            self.check(files, index, args[0])
            may_change = index in changes and self.result["exit_code"] != 2
            assert may_change or self.rows[index] == before[index]
            assert not self.blocked_in(self.rows[index]) - names(before[index])
        return self.result["exit_code"], before

    @staticmethod
    def summary(result):
        lists = [i[key] for i in result.get("indexes", []) for key in ("added", "removed")]
        lists.append(result.get("deleted", []))
        return result["exit_code"], [[file["filename"] for file in files] for files in lists]

    def check(self, files, index, command):
        view, *others = [invariants.View(files, index, form) for form in invariants.FORMS]
        assert all(other.rows == view.rows for other in others)
        assert view.rows == invariants.rows_in_database(self.mirror, index)
        for filename, sha256, _ in view.rows:
            assert self.hashes.setdefault((index, filename), sha256) == sha256

        broken = view.broken()
        errors = " ".join(
            problem["message"]
            for problem in self.result["problems"]
            if (problem["severity"], problem["index"]) == ("error", index)
        )
        named = {name for name in broken if "{} {} ".format(*release_of(name)) in errors}
        stands = command != "sync" or self.lost_history
        self.reported[index] = named | (self.reported[index] & broken if stands else set())
        assert broken == self.reported[index], f"{index} has broken wheels, and does not say so"

        sql = "SELECT max(snapshot) FROM index_snapshots WHERE index_name = ?"
        [(number,)] = self.mirror.query(sql, index)
        if number:
            assert self.snapshots[index].setdefault(number, view.rows) == view.rows
        if view.rows != self.rows[index]:
            print(" ", f"{index}@{number}", *sorted(n[:-17] + "!" * y for n, _, y in view.rows))
        self.rows[index] = view.rows

    def release(self, project=None):
        project = project or self.random.choice(PROJECTS)
        self.newest[project] += 1
        requires = self.some_requirements(PROJECTS[PROJECTS.index(project) + 1 :])
        print("upstream has", project, self.newest[project], requires)
        self.upstream.add(project, str(self.newest[project]), requires)

    def yank_upstream(self):
        dist = self.random.choice(list(self.upstream.dists.values()))
        dist.yanked = None if dist.yanked else "broken"
        print("upstream's yank of", dist.filename, "is", dist.yanked)

    def repin(self):
        self.pins = [self.requirement_on("app"), *self.some_requirements(PROJECTS[1:3])]
        print("pins are", self.pins)
        self.mirror.pin(*self.pins)

    def block(self):
        text = self.published_release(self.random.choice(INDEXES)).replace(ALIAS, "nvidia-cublas")
        self.blocked = [] if self.blocked else [text]
        print("blocked are", self.blocked)
        self.mirror.block(*self.blocked)

    def sync(self):
        unhold = ["--unhold"] * (self.random.random() < 0.3)
        was_broken = self.rows[STABLE] and (self.lost_history or self.named_as_broken(STABLE))
        code, before = self.run("sync", *unhold, changes=INDEXES)
        if unhold or set(self.pins) != self.held:
            self.held = None
        assert self.result["indexes"][0]["held"] == bool(self.held)
        for index in INDEXES:
            assert not self.blocked_in(self.rows[index])
        allowed = {
            i: {r for r in before[i] if r[0] not in self.blocked_in(before[i])} for i in before
        }
        assert names(self.rows[STABLE]) >= names(allowed[STABLE])
        repairs = names(self.rows[STABLE]) - names(before[STABLE])
        assert not repairs or was_broken or not self.rows[STABLE] >= before[STABLE]
        if self.held:
            assert self.rows[NIGHTLY] == allowed[NIGHTLY]
        elif any(
            p["severity"] == "error" and p["index"] == NIGHTLY for p in self.result["problems"]
        ):
            assert names(self.rows[NIGHTLY]) >= names(allowed[NIGHTLY])
        else:
            assert all(covered(self.rows[NIGHTLY], pin) for pin in self.pins)
        return code

    def sync_twice(self):
        code = self.sync()
        _, before = self.run("sync", changes=INDEXES)
        assert self.result["exit_code"] == code
        assert self.rows == before

    def add(self):
        if not self.own or self.random.random() < 0.7:
            requires = self.some_requirements(PROJECTS)
            print("own", len(self.own) + 1, requires)
            self.own.append(wheel("own", str(len(self.own) + 1), requires))
        index, dist = self.random.choice(INDEXES), self.random.choice(self.own[-4:])
        code, before = self.run("add", index, dist.save(self.mirror.folder), changes=[index])
        if code == 0:
            assert dist.filename in names(self.rows[index]) - self.reported[index]
        else:
            assert dist.filename not in names(self.rows[index]) - names(before[index])

    def promote(self):
        source, destination = self.random.sample(INDEXES, 2)
        number = self.random.choice([0, 0, *self.snapshots[source]])
        offered = self.snapshots[source].get(number, self.rows[source])
        wanted = [self.published_release(source)] * self.random.randint(0, 1)
        asked = len(self.upstream.requests)
        reference = f"{source}@{number}" if number else source
        code, before = self.run("promote", reference, destination, *wanted, changes=[destination])
        assert len(self.upstream.requests) == asked
        now = names(self.rows[destination])
        assert now <= names(offered) | names(before[destination])
        if code == 0 and wanted:
            assert covered(self.rows[destination], wanted[0])
        elif code == 0 and destination == STABLE:
            assert now >= names(offered) - self.blocked_in(offered)

    def rollback(self):
        index = self.random.choice(INDEXES)
        number = self.random.choice([*self.snapshots[index]] or [1])
        code, before = self.run("rollback", index, number, changes=[index])
        target = self.snapshots[index].get(number, set())
        if code == 0:
            barred = self.blocked_in(target) - names(before[index])
            assert self.rows[index] == {row for row in target if row[0] not in barred}
        if index == NIGHTLY and self.result["indexes"]:
            self.held = set(self.pins)

    def yank(self):
        index, undo = self.random.choice(INDEXES), self.random.random() < 0.3
        text = self.published_release(index)
        code, before = self.run("yank", index, text, *["--undo"] * undo, changes=[index])
        files = covered(before[index], text.replace(ALIAS, "nvidia-cublas"))
        assert {r for r in self.rows[index] ^ before[index] if r[0] not in files} == set()
        if code == 0:
            assert all(yanked != undo for name, _, yanked in self.rows[index] if name in files)
        if not undo and self.random.random() < 0.3:
            self.sync()
            assert all(yanked for name, _, yanked in self.rows[index] if name in files)

    def remove(self):
        is_settled = self.random.random() < 0.5 and self.sync() == 0 and not self.held
        index = self.random.choice(INDEXES)
        text = self.published_release(index)
        code, before = self.run("remove", index, text, changes=[index])
        gone = covered(before[index], text) if code == 0 else set()
        assert self.rows[index] == {row for row in before[index] if row[0] not in gone}
        if gone and is_settled:
            self.sync()
            assert not gone & names(self.rows[index])

    def gc(self):
        days = self.random.choice([0, 30])
        pool = {path.name for path in self.mirror.root.glob("packages/*/*/*.whl")}
        assert self.run("gc", "--older-than", days)[0] == 0
        left = {path.name for path in self.mirror.root.glob("packages/*/*/*.whl")}
        assert left == (pool if days else names(set().union(*self.rows.values())))

    def lose_database(self):
        for path in self.mirror.state.glob("pinwheel.db*"):
            path.unlink()
        self.snapshots, self.lost_history = {index: {} for index in INDEXES}, True
        assert self.run("verify", "--repair")[0] == 0

    def step(self):
        weights = {self.sync: 5, self.sync_twice: 1, self.release: 5, self.repin: 3, self.add: 4}
        weights |= {self.promote: 4, self.rollback: 2, self.yank: 3, self.remove: 3, self.gc: 1}
        weights |= {self.block: 1.5, self.yank_upstream: 1, self.lose_database: 0.3}
        self.random.choices(list(weights), list(weights.values()))[0]()


class UnrulyModel(Model):
    """Draws what makes installs fail, and asks one thing: that none fails without a word."""

    def __init__(self, mirror, upstream, seed, pip):
        self.pip, self.pythons = pip, ["3.11"]
        mirror.write("pins/constraints.txt")
        super().__init__(mirror, upstream, seed)

    def requirement_on(self, project):
        marker = self.random.choice(
            ["", "", "", ';python_version<"3.12"', ';python_version>"3.11"']
        )
        return super().requirement_on(project) + marker

    def release(self, project=None):
        project = project or self.random.choice(PROJECTS)
        self.newest[project] += 1
        version = f"{self.newest[project]}{self.random.choice(['', '', '', 'rc1'])}"
        for tag in ["py3-none-any", X86][: self.random.choice([1, 1, 2])]:
            requires = self.some_requirements(PROJECTS[PROJECTS.index(project) + 1 :])
            print("upstream has", project, version, tag, requires)
            self.upstream.add(project, version, requires, tag=tag)

    def repin(self):
        super().repin()
        self.mirror.pin(*self.pins, "-c constraints.txt")

    def constrain(self):
        lines = [line for line in self.some_requirements(PROJECTS[1:]) if ALIAS not in line]
        print("constraints are", lines)
        self.mirror.write("pins/constraints.txt", *lines[:1])

    def retarget(self):
        """Only a sync answers for new targets."""
        self.pythons = self.random.choice([["3.11"], ["3.12"], ["3.11", "3.12"]])
        print("pythons are", self.pythons)
        self.sync()

    def deny(self):
        codes = self.random.sample(["conflict", "uninstallable", "held-back", "gap"], 2)
        index = self.random.choice(INDEXES)
        self.mirror.indexes[index]["deny"] = self.random.choice([None, codes[0], " ".join(codes)])
        print(index, self.mirror.indexes[index])

    def sync(self):
        self.mirror.settings["pythons"] = " ".join(self.pythons)
        self.run("sync", *["--unhold"] * (self.random.random() < 0.5), changes=INDEXES)

    def change(self):
        index, other = self.random.sample(INDEXES, 2)
        release = self.published_release(index)
        self.own.append(wheel("own", str(len(self.own) + 1), self.some_requirements(PROJECTS)))
        args = self.random.choice(
            [
                ["add", index, self.own[-1].save(self.mirror.folder)],
                [
                    "promote",
                    other,
                    index,
                    *[self.published_release(other)] * self.random.randint(0, 1),
                ],
                ["yank", index, release, *["--undo"] * (self.random.random() < 0.3)],
                ["remove", index, release],
                ["rollback", index],
            ]
        )
        self.run(*args, changes=[index])

    def import_a_copy(self):
        index, other = self.random.sample(INDEXES, 2)
        copy = self.mirror.folder.parent / "old"
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self.mirror.root, copy)
        offered = names(self.rows[other]) - self.blocked_in(self.rows[other])
        if offered and self.run("import", index, copy / other, changes=[index])[0] == 0:
            assert names(self.rows[index]) >= offered

    def promote_by_pattern(self):
        self.run("promote", "nightly/*", "test/*", changes=[TEST])

    def check(self, files, index, command):
        view = invariants.View(files, index)
        if view.rows != self.rows[index]:
            print(" ", index, *sorted(name + "!" * yanked for name, _, yanked in view.rows))
        self.rows[index] = view.rows
        named = self.named_as_broken(index)
        gaps = " ".join(self.open_problems(index, "gap"))
        wheels = sorted(name for name, _, yanked in view.rows if not yanked and name not in named)
        for python in [python for python in self.pythons if python not in gaps]:
            silent = [name for name in wheels if not can_install(view, name, python)]
            assert not silent, f"{silent} do not install from {index} on {python}, without a word"
            if wheels and self.random.random() < 0.1:
                self.ask_installers(index, self.random.choice(wheels), python)

    def ask_installers(self, index, filename, python):
        [sha256] = [sha256 for name, sha256, _ in self.rows[index] if name == filename]
        [path] = self.mirror.root.glob(f"packages/*/{sha256}/{filename}")
        url, wanted = self.mirror.url(index), [f"{release_of(filename)[0]} @ {path.as_uri()}"]
        assert uv_resolve(url, wanted, "linux", python), f"uv fails on {filename} in {index}"
        if python == "{}.{}".format(*sys.version_info):
            assert self.pip.can_install(url, wanted), f"pip fails on {filename} in {index}"

    def step(self):
        weights = {self.sync: 6, self.release: 5, self.repin: 3, self.change: 9, self.deny: 1}
        weights |= {self.yank_upstream: 3, self.constrain: 1, self.retarget: 1.5, self.block: 0.5}
        weights |= {self.import_a_copy: 2, self.promote_by_pattern: 1}
        self.random.choices(list(weights), list(weights.values()))[0]()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_random_commands_keep_every_promise(mirror, upstream, seed):
    model = Model(mirror, upstream, seed)
    for _ in range(STEPS):
        model.step()
    assert model.run("verify")[0] == 0


@pytest.mark.parametrize("seed", range(SEEDS))
def test_each_wheel_installs_or_an_open_problem_names_it(mirror, upstream, keep, seed):
    model = UnrulyModel(mirror, upstream, seed, keep(PipWorker(client_environment())))
    for _ in range(STEPS):
        model.step()
    open_before = mirror.query("SELECT * FROM open_problems WHERE code = 'uninstallable'")
    found = [
        p for p in mirror.json("verify", code=None)["problems"] if p["code"] == "uninstallable"
    ]
    assert len(found) == len(open_before), "judging what changed must find what judging all does"
