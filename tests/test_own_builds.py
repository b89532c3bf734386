"""A project's own wheels: whole releases, release candidates, pins of them, and their age."""

import contextlib
import sqlite3

import pytest
from harness.clients import pip_install, uv_install
from harness.mirror import INDEX
from harness.wheels import ARM, WIN, X86, wheel

TEST, STABLE = "test/cu130", "stable/cu130"


@pytest.fixture(autouse=True)
def project(mirror):
    mirror.settings.update(own="torch*", platforms="linux_x86_64, win_amd64", pythons="3.11, 3.12")
    mirror.indexes = {INDEX: {}, TEST: {"replace": "yes"}, STABLE: {}}


def add(mirror, *wheels, index=INDEX, code=0):
    paths = [dist.save(mirror.folder / "dist" / dist.sha256) for dist in wheels]
    return mirror.json("add", index, *paths, code=code)


def whole(version, requires=(), name="torch"):
    return [wheel(name, version, requires, tag=tag) for tag in (X86, WIN)]


def codes(document):
    return [problem["code"] for problem in document["problems"]]


def let_days_pass(mirror, days):
    with contextlib.closing(sqlite3.connect(mirror.state / "pinwheel.db")) as db, db:
        earlier = f"strftime('%Y-%m-%dT%H:%M:%SZ', created_at, '-{days} days')"
        db.execute(f"UPDATE snapshots SET created_at = {earlier}")


def test_a_release_is_incomplete_until_it_has_the_targets_of_the_one_before(mirror):
    add(mirror, *whole("1+cu130"))
    (problem,) = add(mirror, wheel("torch", "2+cu130", tag=X86))["problems"]
    assert (problem["code"], problem["severity"]) == ("incomplete", "warning")
    assert "no wheel for win_amd64" in problem["message"]
    assert codes(mirror.json("status")) == codes(mirror.json("verify")) == ["incomplete"]
    mirror.run("status", "--deny", "incomplete", code=1)
    assert not codes(add(mirror, wheel("torch", "2", tag=WIN)))
    assert not codes(mirror.json("status"))


def test_only_own_projects_and_present_targets_count_as_incomplete(mirror):
    mirror.settings["platforms"] += ", linux_aarch64"
    add(mirror, *whole("1"), wheel("torch", "1", tag=ARM), *whole("1", name="other"))
    mirror.settings["platforms"] = "linux_x86_64, win_amd64"
    assert not codes(add(mirror, *whole("2"), wheel("other", "2", tag=X86)))
    assert codes(add(mirror, wheel("torch", "3", python=">=3.12"))) == ["incomplete"]
    mirror.run("yank", INDEX, "torch==3")
    assert not codes(mirror.json("status"))


def test_denied_incomplete_refuses_half_a_release_but_not_its_completion(mirror):
    mirror.settings["platforms"] += ", linux_aarch64"
    add(mirror, wheel("torch", "1"))
    add(mirror, wheel("torch", "2", tag=X86))
    mirror.indexes[INDEX]["deny"] = "incomplete"
    add(mirror, wheel("torch", "2", tag=WIN), code=1)
    assert not codes(add(mirror, wheel("torch", "2", tag=ARM)))
    assert codes(add(mirror, *whole("3"), wheel("torch", "4"), code=1)) == ["incomplete"]
    assert mirror.releases() == {"torch==1", "torch==2", "torch==4"}


@pytest.mark.parametrize("is_first", [True, False])
def test_half_a_release_is_not_promoted_without_a_word(mirror, is_first):
    add(mirror, *whole("1"))
    if not is_first:
        mirror.run("promote", INDEX, STABLE)
    add(mirror, wheel("torch", "2", tag=X86))
    mirror.run("promote", INDEX, STABLE, "torch==2", "--deny", "incomplete", code=1)
    assert "torch==2" not in mirror.releases(STABLE)
    assert codes(mirror.json("promote", INDEX, STABLE, "torch==2")) == ["incomplete"]


def test_an_index_goes_stale_with_no_run_and_a_new_build_clears_it(mirror, upstream):
    upstream.add("numpy", "1")
    mirror.pin("numpy", max_age="2d")
    add(mirror, wheel("torch", "1"), wheel("torch", "2"))
    let_days_pass(mirror, 1)
    mirror.run("status")
    let_days_pass(mirror, 2)
    assert codes(mirror.json("status", code=1)) == ["stale"]
    mirror.run("yank", INDEX, "torch==2")
    assert codes(mirror.json("sync", code=1)) == ["stale"]
    assert "numpy==1" in mirror.releases()
    assert codes(mirror.json("status", code=1)) == ["stale"]
    add(mirror, wheel("torch", "3"))
    mirror.run("status")


def test_without_own_wheels_any_file_keeps_an_index_fresh(mirror, upstream):
    upstream.add("numpy", "1")
    mirror.pin("numpy", max_age="2d")
    mirror.sync()
    let_days_pass(mirror, 3)
    mirror.sync(code=1)
    upstream.add("numpy", "2")
    mirror.sync()


def candidates():
    return [wheel("torch", "2", members={"torch/rc": text}) for text in (b"1", b"2")]


def installed_candidate(mirror, install, folder):
    install(mirror.url(TEST), "torch", target=folder)
    return (folder / "torch/rc").read_text()


def test_a_release_candidate_replaces_the_last_and_rollback_brings_that_back(mirror, tmp_path):
    first, second = candidates()
    add(mirror, first, index=TEST)
    add(mirror, second, index=TEST)
    assert installed_candidate(mirror, pip_install, tmp_path / "a") == "2"
    assert installed_candidate(mirror, uv_install, tmp_path / "b") == "2"
    (old,) = mirror.root.glob(f"packages/*/{first.sha256}/*.whl")
    mirror.run("gc")
    assert old.read_bytes() == first.data
    mirror.run("rollback", TEST)
    assert installed_candidate(mirror, uv_install, tmp_path / "c") == "1"
    mirror.run("rollback", TEST)
    mirror.run("gc", "--older-than", 0)
    assert not old.exists()
    mirror.run("verify")


def test_other_indexes_stay_immutable_and_name_the_remedy(mirror):
    first, second = candidates()
    add(mirror, first, index=TEST)
    mirror.run("promote", TEST, STABLE)
    add(mirror, second, index=TEST)
    for document in (
        mirror.json("promote", TEST, STABLE, code=1),
        add(mirror, second, index=STABLE, code=1),
    ):
        assert "`replace = yes` in [index stable/cu130]" in document["problems"][0]["message"]
    assert mirror.links(STABLE)[first.filename].sha256 == first.sha256
    mirror.indexes[STABLE]["replace"] = "yes"
    mirror.run("promote", TEST, STABLE, "torch")
    assert mirror.links(STABLE)[first.filename].sha256 == second.sha256
    del mirror.indexes[STABLE]["replace"]
    assert codes(mirror.json("rollback", STABLE, code=1)) == ["changed-file", "refused"]


def test_replace_lets_no_upstream_change_a_file_and_no_command_give_two(mirror, upstream):
    upstream.add("lib", "1")
    mirror.pin("lib", index=TEST)
    mirror.sync()
    upstream.add("lib", "1", payload=10)
    assert "changed-file" in codes(mirror.json("sync", code=1))
    first, second = candidates()
    assert codes(add(mirror, first, second, index=TEST, code=1)) == ["changed-file"]
    assert mirror.links(TEST)[first.filename].sha256 == first.sha256


def test_a_replacement_brings_its_own_dependencies_and_reaches_a_destination(mirror, upstream):
    mirror.extra = "[publish copy]\nto = copy\n"
    for version in "12":
        upstream.add("nccl", version)
        add(mirror, wheel("torch", "2", [f"nccl=={version}"]), index=TEST)
    assert pip_install((mirror.folder / "copy" / TEST).as_uri(), "torch") == {"torch==2", "nccl==2"}


def test_a_pin_of_an_own_project_keeps_its_extras_fresh(mirror, upstream):
    upstream.add("optree", "1")
    upstream.add("torch", "9")
    mirror.pin("torch[optree]")
    add(mirror, wheel("torch", "1"), wheel("torch", "2.dev1", ["optree; extra == 'optree'"]))
    mirror.sync()
    upstream.add("optree", "2")
    assert not codes(mirror.json("sync"))
    assert uv_install(mirror.url(), "--pre", "torch[optree]") == {"torch==2.dev1", "optree==2"}


def test_no_older_build_stands_in_where_the_newest_conflicts(mirror, upstream):
    for version in ("2.27.7", "2.28.9"):
        upstream.add("nccl", version)
    mirror.pin("torch", "nccl==2.28.9")
    add(mirror, wheel("torch", "1", ["nccl==2.28.9"]))
    assert not codes(mirror.json("sync"))
    newest = wheel("torch", "2", ["nccl==2.27.7"])
    mirror.indexes[INDEX]["deny"] = "conflict"
    assert codes(add(mirror, newest, code=1)) == ["conflict"]
    assert mirror.releases() == {"torch==1", "nccl==2.28.9"}
    del mirror.indexes[INDEX]["deny"]
    assert codes(add(mirror, newest)) == codes(mirror.json("status")) == ["conflict"]
    assert codes(mirror.json("sync")) == codes(mirror.json("status")) == ["conflict"]
    mirror.pin("torch<2", "nccl==2.28.9")
    assert not codes(mirror.json("sync"))
    mirror.pin("torch", "nccl==2.28.9")
    mirror.run("yank", INDEX, "torch==2")
    assert not codes(mirror.json("sync"))


def test_a_count_ignores_local_labels(mirror):
    mirror.indexes[INDEX]["keep"] = 2
    for night in "123":
        version = f"2.dev{night}"
        add(mirror, wheel("torch", f"{version}+cu130", tag=X86), wheel("torch", version, tag=WIN))
    assert mirror.releases() == {
        f"torch==2.dev{n}{label}" for n in "23" for label in ("", "+cu130")
    }


def test_keep_by_age_spares_the_newest_and_what_is_needed(mirror, upstream):
    for version in "123":
        upstream.add("lib", version)
    mirror.pin("torchdata==1", keep="60d")
    add(mirror, *(wheel("torch", v, [f"lib=={v}"]) for v in "123"), wheel("torchaudio", "1"))
    add(mirror, *(wheel("torchdata", version) for version in "123"))
    let_days_pass(mirror, 59)
    mirror.run("yank", INDEX, "torch==1")
    add(mirror, wheel("torchvision", "1", ["torch==2"]), wheel("torchvision", "2"))
    mirror.sync()
    assert len(mirror.releases()) == 12
    let_days_pass(mirror, 2)
    mirror.sync()
    assert mirror.releases() == {
        *("torch==2", "torch==3", "lib==2", "lib==3", "torchaudio==1"),
        *("torchdata==1", "torchdata==3", "torchvision==1", "torchvision==2"),
    }


def test_age_counts_from_the_arrival_in_that_index(mirror):
    mirror.indexes[STABLE]["keep"] = "1w"
    add(mirror, wheel("torch", "1"), wheel("torch", "2"))
    let_days_pass(mirror, 30)
    mirror.run("promote", INDEX, STABLE)
    mirror.sync()
    assert mirror.releases(STABLE) == {"torch==1", "torch==2"}


@pytest.mark.parametrize("line", ["keep = 0d", "keep = 60x", "keep = -1", "max_age = 2"])
def test_a_bad_time_is_refused(mirror, line):
    mirror.extra = f"[index other]\n{line}\n"
    assert line.split()[0] in mirror.sync(code=2).stderr


def test_a_rollback_names_the_release_that_is_now_the_newest(mirror):
    mirror.indexes[INDEX]["keep"] = 2
    for night in "123":
        add(mirror, wheel("torch", f"2.dev{night}"))
    lines = [" ".join(line.split()) for line in mirror.run("rollback", INDEX).stdout.splitlines()]
    assert lines[1:] == ["downgraded torch 2.dev3 → 2.dev2", "added torch 2.dev1"]
