"""The model's random commands, with an incoming folder, replacements and dependents among them."""

import pytest
from harness.clients import client_environment
from harness.pip_worker import PipWorker
from harness.wheels import wheel
from test_model import INDEXES, NIGHTLY, PROJECTS, SEEDS, STEPS, TEST, UnrulyModel, names


class ReleaseModel(UnrulyModel):
    def __init__(self, mirror, upstream, seed, pip):
        self.dropped, self.folder = {}, mirror.folder / "in"
        super().__init__(mirror, upstream, seed, pip)
        mirror.settings["own"] = "torch*"
        mirror.indexes[NIGHTLY]["incoming"] = "in"
        mirror.indexes[TEST] = {"replace": "yes", "keep": "60d"}

    def build(self):
        """Names come again with other bytes, and torchvision may come before its torch."""
        name, night = self.random.choice(["torch", "torchvision"]), self.random.randint(1, 4)
        requires = self.some_requirements(PROJECTS[1:]) + [f"torch=={night}"] * (name != "torch")
        print("built", name, night, requires)
        return wheel(name, str(night), requires)

    def drop(self):
        dist = self.build()
        dist.save(self.folder)
        self.dropped[dist.filename] = dist

    def sync(self):
        super().sync()
        sql = "SELECT sha256 FROM file_history WHERE index_name = ?"
        published = {sha256 for (sha256,) in self.mirror.query(sql, NIGHTLY)}
        codes = {problem["code"] for problem in self.result["problems"]}
        for filename, dist in list(self.dropped.items()):
            if (self.folder / filename).exists():
                is_held = self.result["indexes"][0]["held"]
                assert "waiting" in codes
                assert is_held or not filename.startswith("torch-"), "it has nothing to wait for"
                continue
            refused = [path.read_bytes() for path in self.folder.glob(f"refused/{filename}*")]
            assert dist.sha256 in published or (dist.data in refused and self.result["exit_code"])
            del self.dropped[filename]

    def add_candidate(self):
        dist = self.build()
        code, before = self.run("add", TEST, dist.save(self.mirror.folder), changes=[TEST])
        assert "changed-file" not in {problem["code"] for problem in self.result["problems"]}
        assert names(self.rows[TEST]) >= names(before[TEST])
        assert code or dist.sha256 in {sha256 for _, sha256, _ in self.rows[TEST]}

    def take_back(self):
        index, command = self.random.choice(INDEXES), self.random.choice(["yank", "remove"])
        files = sorted(name for name in names(self.rows[index]) if "cu13" not in name)
        named = self.random.sample(files, min(len(files), self.random.randint(1, 2)))
        if not named:
            return
        was_broken = self.named_as_broken(index)
        code, _ = self.run(command, index, *named, "--dependents", changes=[index])
        offered = {name for name, _, yanked in self.rows[index] if not yanked}
        assert code or not offered & set(named)
        assert self.named_as_broken(index) & offered <= was_broken
        assert all(
            "pin" in p["message"] for p in self.result["problems"] if p["code"] == "still-needed"
        )

    def empty(self):
        index = self.random.choice(INDEXES)
        assert self.run("rollback", index, 0, changes=[index])[0] == 0
        assert not self.rows[index]

    def check(self, files, index, command):
        super().check(files, index, command)
        for filename, sha256, _ in self.rows[index] if index != TEST else ():
            assert self.hashes.setdefault((index, filename), sha256) == sha256

    def step(self):
        weights = {self.sync: 6, self.drop: 6, self.add_candidate: 3, self.take_back: 4}
        weights |= {self.change: 4, self.release: 2, self.repin: 1, self.empty: 0.5}
        self.random.choices(list(weights), list(weights.values()))[0]()


@pytest.mark.parametrize("seed", range(max(SEEDS // 2, 1)))
def test_no_build_is_lost_and_no_dependent_is_left_broken(mirror, upstream, keep, seed):
    model = ReleaseModel(mirror, upstream, seed, keep(PipWorker(client_environment())))
    for _ in range(STEPS):
        model.step()
    model.run("verify")
    assert not any(p["code"].startswith("damaged") for p in model.result["problems"])
