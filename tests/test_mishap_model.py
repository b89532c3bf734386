"""Random commands among random mishaps: no wheel is lost, and a green status is true.

PINWHEEL_MISHAP_SEEDS=300 tries more sequences. A failure prints the steps that led to it.
"""

import contextlib
import json
import os
import random
import shutil
from collections import defaultdict
from urllib.parse import unquote

import pytest
from harness import invariants, mishaps
from harness.mirror import Mirror
from harness.mishaps import DAY, whole_wheels
from harness.publishing import aim
from harness.wheels import wheel

STEPS = 40
NIGHTLY, STABLE, SIDE = INDEXES = ("nightly/cu130", "stable", "side")


def listed(top):
    """(index, filename, is yanked) for each link in the tree at `top`."""
    return {
        (index, unquote(file["url"]).rpartition("/")[2], bool(file.get("yanked")))
        for index in INDEXES
        for page in (top / index).glob("*/index.json")
        for file in json.loads(page.read_text())["files"]
    }


def places(rows):
    return {row[:2] for row in rows}


def filenames(rows):
    return {row[1] for row in rows}


class World:
    def __init__(self, folder, upstream, seed):
        self.folder, self.upstream, self.random = folder, upstream, random.Random(seed)
        self.mirror = Mirror(folder / "ours", upstream.url)
        self.root, self.destination = self.mirror.root, folder / "drive/whl"
        self.destination.parent.mkdir()
        aim(self.mirror, self.destination)
        self.mirror.settings["pythons"] = "3.12"
        self.mirror.indexes = {NIGHTLY: {"keep": 2}, STABLE: {}, SIDE: {}}
        self.day = self.clock_error = self.version = 0
        self.own, self.copies = [], defaultdict(list)
        self.removals = set()  # (index, filename) that a command was asked to unlist
        self.unlisted_on = {}  # filename to the day of such a removal
        self.collectable = set()  # filenames whose grace period had passed at some gc
        self.in_backups = set()  # filenames whose removal a restored backup can bring back
        self.has_unseen_damage = False
        self.release()
        self.run("sync")
        self.other = Mirror(folder / "other", upstream.url)
        aim(self.other, folder / "other drive")
        self.other.indexes[STABLE] = {}
        self.other.run("add", STABLE, wheel("theirs", "1").save(folder))

    def run(self, *args, mirror=None):
        tops = (self.root, self.destination)
        before = [(whole_wheels(top), listed(top)) for top in tops]
        environment = mishaps.jumped_clock(self.clock_error)
        result = (mirror or self.mirror).json(*args, code=None, env=environment)
        print(*args, "->", result["exit_code"], *(p["message"] for p in result["problems"]))
        assert result["exit_code"] in (0, 1, 2)
        self.note_decisions(args, result)
        in_root, published = whole_wheels(self.root), filenames(listed(self.root))
        for top, (wheels, links) in zip(tops, before, strict=True):
            deleted = wheels - whole_wheels(top)
            assert deleted <= self.collectable - published, f"gc had no right to these in {top}"
            unlisted = places(links) - places(listed(top)) - self.removals
            assert not filenames(unlisted) & in_root, f"nobody removed {unlisted} from {top}"
        self.check_status()
        return result

    def note_decisions(self, args, result):
        for index in result.get("indexes", []):
            for name in {file["filename"] for file in index["added"]} - self.in_backups:
                self.unlisted_on.pop(name, None)
                self.collectable.discard(name)
                self.removals.discard((index["index"], name))
            for name in (file["filename"] for file in index["removed"]):
                assert args[0] in ("remove", "rollback", "retire") or index["index"] == NIGHTLY
                self.removals.add((index["index"], name))
                if name not in self.in_backups or name not in self.unlisted_on:
                    self.unlisted_on[name] = self.day
        if args[0] == "gc":
            self.collectable |= {n for n, d in self.unlisted_on.items() if self.day - d >= args[2]}

    def check_status(self):
        if self.mirror.run("status", code=None).returncode:
            return False
        rows = listed(self.root)
        if not rows and not self.mirror.query("SELECT * FROM index_files"):
            return True
        sql = "SELECT index_name, filename, yanked FROM index_files"
        assert rows == set(self.mirror.query(sql)), "status is green, and root is not as recorded"
        present = {path.name for path in self.root.glob("packages/*/*/*.whl")}
        assert filenames(rows) <= (present if self.has_unseen_damage else whole_wheels(self.root))
        assert listed(self.destination) == rows, "status is green, and the destination differs"
        assert filenames(rows) <= whole_wheels(self.destination)
        return True

    def some_release(self):
        rows = sorted(listed(self.root)) or [(STABLE, "own-1-")]
        index, filename = self.random.choice(rows)[:2]
        return index, "==".join(filename.split("-")[:2])

    # Commands

    def release(self):
        self.version += 1
        self.upstream.add("app", str(self.version), [f"lib=={self.version}"])
        self.upstream.add("lib", str(self.version))
        self.mirror.pin("app")

    def sync(self):
        if self.random.random() < 0.6:
            self.release()
        self.run("sync", *["--unhold"] * self.random.randint(0, 1))

    def add(self):
        if not self.own or self.random.random() < 0.8:
            self.own.append(wheel("own", str(len(self.own) + 1)).save(self.folder / "dist"))
        self.mirror.indexes.setdefault(SIDE, {})
        self.run("add", self.random.choice([STABLE, SIDE]), self.random.choice(self.own[-2:]))

    def promote(self):
        index, release = self.some_release()
        self.run("promote", index, SIDE if index == STABLE else STABLE, release)

    def yank(self):
        self.run("yank", *self.some_release(), *["--undo"] * (self.random.random() < 0.3))

    def remove(self):
        self.run("remove", *self.some_release())

    def rollback(self):
        self.run("rollback", self.random.choice(INDEXES))

    def retire(self):
        self.mirror.indexes.pop(SIDE, None)
        self.run("retire", SIDE)

    def gc(self):
        self.run("gc", "--older-than", self.random.choice([0, 30, 30]))

    def publish(self):
        self.run("publish")

    def verify(self, repair=None):
        repair = self.random.random() < 0.7 if repair is None else repair
        result = self.run("verify", *["--repair"] * repair)
        self.has_unseen_damage &= not ("faults" in result and repair)
        assert result["exit_code"] == 0 or not self.check_status(), "status hides what verify saw"
        return result

    def command(self):
        weights = {self.sync: 4, self.add: 4, self.gc: 4, self.verify: 4, self.remove: 2}
        weights |= {self.promote: 1, self.yank: 1, self.rollback: 1, self.publish: 1}
        weights |= {self.retire: 0.5}
        self.random.choices(list(weights), list(weights.values()))[0]()

    # Mishaps

    def some_parts(self):
        return self.random.sample(["root", "database", "destination"], self.random.randint(1, 2))

    def back_up(self, parts=None):
        self.in_backups |= set(self.unlisted_on)
        for part in parts or self.some_parts():
            copy = self.folder / f"{part} {len(self.copies[part])}"
            print("copy", copy.name)
            if part != "database" and getattr(self, part).exists():
                self.copies[part].append(shutil.copytree(getattr(self, part), copy))
            elif part == "database" and (self.mirror.state / "pinwheel.db").exists():
                self.copies[part].append(mishaps.back_up_database(self.mirror, copy))

    def restore(self):
        """What was there is kept half of the time, so that the two can swap again."""
        for part in self.some_parts():
            if self.copies[part]:
                copy = self.random.choice(self.copies[part][-3:])
                self.back_up([part]) if self.random.random() < 0.5 else None
                print("restore", copy.name)
                if part == "database":
                    mishaps.restore_database(self.mirror, copy)
                else:
                    mishaps.replace(getattr(self, part), copy)
        self.note_mishap()

    def empty(self):
        for part in self.some_parts():
            self.back_up([part]) if self.random.random() < 0.7 else None
            print("empty", part)
            if part == "database":
                mishaps.lose_database(self.mirror)
            else:
                shutil.rmtree(getattr(self, part), ignore_errors=True)
                getattr(self, part).mkdir()
        self.note_mishap()

    def note_mishap(self):
        self.in_backups |= set(self.unlisted_on)
        self.has_unseen_damage = True

    def damage_a_wheel(self):
        if paths := sorted(self.root.glob("packages/*/*/*.whl")):
            path = self.random.choice(paths)
            print("damage", path.name)
            self.random.choice([mishaps.flip_a_bit, os.unlink])(path)
            self.has_unseen_damage = True

    def lose_browse(self):
        print("lose browse/")
        shutil.rmtree(self.root / "browse", ignore_errors=True)

    def copy_an_index(self):
        if not (self.root / STABLE).exists():
            return
        print("copy an index inside root")
        copy = shutil.copytree(self.root / STABLE, self.root / "stable.bak")
        before = invariants.read_files(copy)
        self.command()
        assert invariants.read_files(copy) == before
        shutil.rmtree(copy)
        self.command()
        assert not copy.exists()

    @contextlib.contextmanager
    def swapped(self, ours, theirs):
        ours.mkdir(exist_ok=True)
        aside = ours.rename(self.folder / "aside")
        shutil.copytree(theirs, ours)
        yield
        shutil.rmtree(ours)
        aside.rename(ours)

    def meet_another_mirror(self):
        """Its root stands in the place of our root or destination, or its config names our root."""
        args = self.random.choice([["sync"], ["gc", "--older-than", 0], ["verify", "--repair"]])
        place = self.random.choice([self.root, self.destination, None])
        print("another mirror meets", place)
        if place:
            with self.swapped(place, self.other.root):
                before = invariants.read_files(place)
                result = self.mirror.json(*args, code=1, env=mishaps.jumped_clock(self.clock_error))
                self.note_decisions(args, result)
                assert invariants.read_files(place) == before
        elif (self.root / ".pinwheel-mark").exists():
            before = invariants.read_files(self.root)
            second = Mirror(self.folder / "second", self.upstream.url)
            second.settings["root"] = self.root
            second.settings["state"] = self.random.choice(["state", self.other.state])
            second.run(*args, code=1)
            assert invariants.read_files(self.root) == before

    def jump_the_clock(self):
        self.clock_error = self.random.choice([0, 0, -120, -60 * DAY, 60 * DAY, 900 * DAY])
        print("the clock is off by", self.clock_error)

    def wait(self):
        days = self.random.choice([10, 25, 40])
        print(days, "days pass")
        self.day += days
        mishaps.pass_days(self.folder, days)

    def step(self):
        weights = {self.command: 22, self.back_up: 3, self.restore: 4, self.empty: 2, self.wait: 2}
        weights |= {self.jump_the_clock: 1.5, self.damage_a_wheel: 1, self.meet_another_mirror: 1}
        weights |= {self.lose_browse: 0.5, self.copy_an_index: 0.5}
        action = self.random.choices(list(weights), list(weights.values()))[0]
        action()
        if action in (self.restore, self.empty, self.damage_a_wheel):
            self.check_status()

    def recover(self):
        """One repair is enough, but for the added wheels of which the mishaps left no copy."""
        survivors = whole_wheels(self.root) | whole_wheels(self.destination)
        self.verify(repair=True)
        for index, name in sorted(places(listed(self.root))):
            if name not in whole_wheels(self.root):
                assert name.startswith("own-") and name not in survivors
                self.mirror.indexes.setdefault(index, {})
                self.run("add", index, self.folder / "dist" / name)
        self.release()  # every earlier one may be yanked
        assert self.run("sync")["exit_code"] == 0
        assert self.verify(repair=False)["exit_code"] == 0
        assert self.check_status()


@pytest.mark.parametrize("seed", range(int(os.environ.get("PINWHEEL_MISHAP_SEEDS", "3"))))
def test_no_mishap_loses_a_wheel_or_hides(tmp_path, upstream, seed):
    world = World(tmp_path, upstream, seed)
    for _ in range(STEPS):
        world.step()
    world.recover()
