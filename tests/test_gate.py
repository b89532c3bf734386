"""What every command's change is judged by: problems, `deny` and `allow`, and repairs."""

import fcntl

import pytest
from harness.clients import pip_install, uv_install, uv_resolve
from harness.mirror import INDEX
from harness.wheels import ARM, wheel


def problems(document):
    return {(p["code"], p["subject"], p["severity"]) for p in document["problems"]}


def open_problems(mirror):
    return set(mirror.query("SELECT code, subject FROM open_problems"))


@pytest.fixture
def moved_on(mirror, upstream):
    """app 1 is kept, and upstream has yanked the only lib that it can use."""
    upstream.add("app", "1", ["lib>=1,<2"])
    upstream.add("app", "2")
    lib = upstream.add("lib", "1.0")
    for version in "12":
        mirror.pin(f"app=={version}")
        mirror.sync()
    lib.yanked = "broken"
    return mirror


def test_a_kept_release_gets_the_dependency_that_replaces_a_yanked_one(moved_on, upstream):
    upstream.add("lib", "1.1")
    assert problems(moved_on.json("sync")) == set()
    for install in (pip_install, uv_install):
        assert install(moved_on.url(), "app==1") == {"app==1", "lib==1.1"}


def test_what_cannot_be_repaired_stays_open_until_it_can(moved_on, upstream):
    broken = {("uninstallable", "app", "warning")}
    for command in ("sync", "sync", "verify"):
        assert problems(moved_on.json(command)) == broken
    assert pip_install(moved_on.url(), "app==1", check=False) is None
    assert "[uninstallable]" in moved_on.run("status").stdout + moved_on.run("status").stderr
    assert "app 1 does not install" in (moved_on.root / INDEX / "index.html").read_text() + "".join(
        page.read_text() for page in moved_on.root.glob("browse/**/*.html")
    )
    moved_on.run("status", "--deny", "uninstallable", code=1)
    moved_on.sync("--deny", "uninstallable", code=1)
    assert "app==1" in moved_on.releases()
    upstream.add("lib", "1.1")
    moved_on.sync()
    assert open_problems(moved_on) == set()


@pytest.mark.parametrize("how", ["frozen", "held"])
def test_a_frozen_or_held_index_is_judged_and_not_changed(mirror, upstream, how):
    upstream.add("app", "1", ['backport; python_version < "3.12"'])
    upstream.add("app", "2")
    upstream.add("backport", "1")
    mirror.pin("app==1", pythons="3.12", frozen="yes" if how == "frozen" else None)
    mirror.sync()
    if how == "held":
        mirror.pin("app==2")
        mirror.sync()
        mirror.run("rollback", INDEX)
    mirror.indexes[INDEX]["pythons"] = "3.11, 3.12"
    assert ("uninstallable", "app", "warning") in problems(mirror.json("sync"))
    assert mirror.releases() == {"app==1"}


def test_a_new_python_brings_the_backports_of_kept_and_added_wheels(mirror, upstream, tmp_path):
    upstream.add("app", "1", ['backport; python_version < "3.12"'])
    upstream.add("app", "2")
    upstream.add("backport", "1")
    upstream.add("other", "1")
    for version in "12":
        mirror.pin(f"app=={version}", pythons="3.12")
        mirror.sync()
    mirror.run("add", INDEX, wheel("own", "1", ['other; python_version < "3.12"']).save(tmp_path))
    mirror.indexes[INDEX]["pythons"] = "3.11, 3.12"
    assert {subject for _, subject, _ in problems(mirror.json("verify"))} == {"app", "own"}
    assert problems(mirror.json("sync")) == set()
    solution = uv_resolve(mirror.url(), ["app==1", "own"], "linux", "3.11")
    assert solution == {"app==1", "own==1", "backport==1", "other==1"}


@pytest.mark.parametrize(
    "newest, reason",
    [
        ({"requires": ["absent"]}, "absent"),
        ({"requires": ["lib>=2"]}, "lib"),
        ({"tag": ARM}, "wheel"),
    ],
)
def test_a_release_that_is_passed_over_is_named_every_night(mirror, upstream, newest, reason):
    upstream.add("lib", "1")
    upstream.add("torch", "1")
    mirror.pin("torch")
    mirror.sync()
    upstream.add("torch", "2", **newest)
    for command in ("sync", "sync", "outdated"):
        [problem] = mirror.json(command)["problems"]
        assert (problem["code"], problem["subject"]) == ("held-back", "torch")
        assert "torch 2" in problem["message"] and reason in problem["message"]
    assert open_problems(mirror) == {("held-back", "torch")}


def test_requires_python_and_another_pins_bound_hold_nothing_back(mirror, upstream):
    upstream.add("a", "1")
    upstream.add("a", "2", python=">=4")
    upstream.add("b", "1")
    upstream.add("b", "2")
    upstream.add("c", "1", ["b<2"])
    mirror.pin("a", "b", "c")
    assert problems(mirror.json("sync")) == set()


def test_a_yank_names_the_releases_that_uv_can_no_longer_install(mirror, upstream):
    upstream.add("cudnn", "9")
    for version in "12":
        upstream.add("torch", version, ["cudnn==9"])
        mirror.pin("torch")
        mirror.sync()
    mirror.run("yank", INDEX, "cudnn", "--deny", "uninstallable", code=1)
    assert uv_install(mirror.url(), "torch==1")
    said = mirror.run("yank", INDEX, "cudnn").stderr
    assert all(f"torch {n} does not install from {INDEX} with uv" in said for n in "12")
    assert uv_install(mirror.url(), "torch==1", check=False) is None
    mirror.run("yank", INDEX, "cudnn", "--undo")
    assert open_problems(mirror) == set()


@pytest.mark.parametrize("command", ["add", "promote", "sync"])
@pytest.mark.parametrize("mishap", ["empty", "absent", "bad"])
def test_keep_waits_while_a_pin_list_says_nothing(mirror, upstream, tmp_path, command, mishap):
    upstream.add("a", "1")
    upstream.add("a", "2")
    upstream.add("b", "1")
    mirror.write("old.txt", "a==1")
    mirror.write("new.txt", "a==2")
    mirror.indexes = {INDEX: {"pins": "old.txt, new.txt", "keep": 1}}
    mirror.pin("b", index="other")
    mirror.sync()
    path = mirror.write("old.txt", *(["a=1"] if mishap == "bad" else []))
    if mishap == "absent":
        path.unlink()
    args = {"add": [INDEX, wheel("own", "1").save(tmp_path)], "promote": ["other", INDEX]}
    mirror.run(command, *args.get(command, []), code=None)
    assert mirror.releases() >= {"a==1", "a==2"}


def test_remove_spares_what_the_last_sync_pinned(mirror, upstream):
    upstream.add("a", "1")
    upstream.add("a", "2")
    mirror.write("pins/bounds.txt", "a<2")
    mirror.pin("a", "-c bounds.txt")
    mirror.sync()
    mirror.write("pins/bounds.txt", "a>=2")
    assert "[still-needed]" in mirror.run("remove", INDEX, "a==1", code=1).stderr
    mirror.sync()
    mirror.run("remove", INDEX, "a==1")


def test_a_chain_of_renames_is_followed_by_every_command(mirror, upstream):
    upstream.add("c", "1")
    mirror.extra = "[renames]\na = b\nb = c\n"
    mirror.pin("c")
    mirror.sync()
    for name in "ab":
        assert "c 1" in mirror.run("why", INDEX, name).stdout
    mirror.run("yank", INDEX, "a==1")
    assert mirror.query("SELECT project, yanked FROM index_files") == [("c", 1)]


@pytest.fixture
def conflicting(mirror, upstream):
    upstream.add("lib", "1")
    upstream.add("lib", "2")
    upstream.add("a", "1", ["lib==1"])
    upstream.add("b", "1", ["lib==2"])
    upstream.add("free", "1")
    mirror.pin("a", "b", "free")
    return mirror


def test_a_denied_conflict_refuses_its_pins_and_no_others(conflicting):
    document = conflicting.json("sync", "--deny", "conflict", code=1)
    assert {p["code"] for p in document["problems"]} == {"conflict"}
    assert conflicting.releases() == {"free==1"}
    assert conflicting.query("SELECT code, severity FROM run_problems") == [("conflict", "error")]
    assert "[conflict]" in conflicting.sync().stderr
    published = conflicting.releases()
    assert published == {"a==1", "b==1", "lib==1", "lib==2", "free==1"}
    conflicting.sync("--deny", "conflict", code=1)
    assert conflicting.releases() == published


@pytest.mark.parametrize(
    "line", ["--index-url https://index.example/", "-f ./wheels", "--no-index"]
)
def test_an_option_of_pips_can_be_allowed(mirror, upstream, line):
    upstream.add("a", "1")
    mirror.pin(line, "a")
    assert "pip still obeys" in mirror.sync().stderr
    mirror.settings["allow"] = "ignored-option"
    assert problems(mirror.json("status")) == problems(mirror.json("sync")) == set()


@pytest.mark.parametrize(
    "of_mirror, of_index, options, severity",
    [
        ({}, {}, [], "warning"),
        ({"deny": "held-back"}, {}, [], "error"),
        ({"deny": "Held_Back"}, {"allow": "held-back"}, [], None),
        ({"allow": "held-back:my-app"}, {"deny": "held-back"}, [], "error"),
        ({}, {"deny": "held-back", "allow": "held-back:My_App"}, [], None),
        ({}, {"deny": "held-back:my-app", "allow": "held-back"}, [], "error"),
        ({}, {"allow": "held-back:other"}, [], "warning"),
        ({}, {"allow": "held-back"}, ["--deny", "gap,held-back"], "error"),
        ({}, {"allow": "held-back:my-app"}, ["--deny", "held-back"], None),
    ],
)
def test_the_nearest_and_most_exact_word_wins(
    mirror, upstream, of_mirror, of_index, options, severity
):
    upstream.add("my-app", "1")
    upstream.add("my-app", "2", ["absent"])
    mirror.settings.update(of_mirror)
    mirror.pin("my-app", **of_index)
    document = mirror.json("sync", *options, code=int(severity == "error"))
    assert [p["severity"] for p in document["problems"]] == [severity] * bool(severity)
    assert mirror.releases() == (set() if severity == "error" else {"my-app==1"})


@pytest.mark.parametrize(
    "keys, options, message",
    [
        ({"deny": "conflcit"}, [], "nearest: conflict"),
        ({}, ["--deny", "heldback"], "nearest: held-back"),
        ({"allow": "unresolvable"}, [], "cannot be allowed"),
        ({"allow": "damaged-database"}, [], "cannot be allowed"),
        ({"allow": "rebuilt-database"}, [], "cannot be allowed"),
        ({"allow": "nothing-deleted"}, [], "cannot be allowed"),
        ({"allow": "gap", "deny": "gap"}, [], "both denied and allowed"),
        ({"allow": "gap:"}, [], "needs a"),
    ],
)
def test_a_bad_code_is_bad_usage(mirror, keys, options, message):
    mirror.pin("a", **keys)
    assert message in mirror.sync(*options, code=2).stderr


def test_a_dry_run_takes_no_lock(mirror, upstream, tmp_path):
    upstream.add("a", "1")
    mirror.pin("a")
    mirror.sync()
    upstream.add("a", "2")
    own = wheel("own", "1", ["a"]).save(tmp_path)
    with open(mirror.state / "lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        mirror.sync(code=75)
        assert "a-2" in mirror.sync("-n").stdout
        for args in (["add", INDEX, own], ["yank", INDEX, "a"], ["gc"]):
            mirror.run(*args, "-n")
    assert mirror.releases() == {"a==1"}


def test_an_index_may_have_more_than_64_targets(mirror, upstream):
    arches = ["x86_64", "aarch64", "i686", "ppc64le", "ppc64", "s390x", "riscv64", "loongarch64"]
    pythons = [f"3.{minor}" for minor in range(7, 16)]
    upstream.add("a", "1", ['last; platform_machine == "loongarch64" and python_version == "3.15"'])
    upstream.add("b", "1", ['absent; platform_machine == "riscv64" and python_version == "3.14"'])
    upstream.add("last", "1")
    mirror.pin(
        "a", "b", platforms=" ".join(f"linux_{a}" for a in arches), pythons=" ".join(pythons)
    )
    [problem] = mirror.json("sync")["problems"]
    assert problem["code"] == "gap" and "riscv64" in problem["message"]
    assert "loongarch64" not in problem["message"]
    assert mirror.releases() == {"a==1", "b==1", "last==1"}


def test_a_block_by_a_hash_that_is_not_stored_is_refused(mirror):
    mirror.pin()
    mirror.block("a==1 --hash=sha512:" + "0" * 128)
    assert "blocked.txt:1: published files are known by their sha256" in mirror.sync(code=2).stderr
