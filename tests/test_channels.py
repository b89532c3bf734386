"""Many indexes at once: patterns, [defaults], and waiting for the lock."""

import fcntl
import signal

import pytest
from harness.mirror import Mirror
from harness.wheels import wheel
from test_crashes import clone, list_steps, memory, strace, strike  # noqa: F401

BUILDS = ("cpu", "cu128", "cu130")


@pytest.fixture
def channels(mirror, upstream, tmp_path):
    """Each test index has app 1 and 2, and lib; only test/cu130 has cudnn."""
    upstream.add("lib", "1")
    upstream.add("cudnn", "9")
    for build in BUILDS:
        mirror.indexes[f"test/{build}"] = {}
        mirror.indexes[f"stable/{build}"] = {}
    for version in "12":
        mirror.run("add", "test/*", wheel("app", version, ["lib"]).save(tmp_path))
    mirror.pin("cudnn", index="test/cu130")
    mirror.sync("test/cu1*")
    return mirror


def contents(mirror, channel):
    return [
        {
            row[0]
            for row in mirror.query(
                "SELECT project || '==' || version FROM index_files WHERE index_name = ?",
                f"{channel}/{build}",
            )
        }
        for build in BUILDS
    ]


def test_a_channel_is_promoted_in_one_run(channels):
    document = channels.json("promote", "test/*", "stable/*", "app==2")
    assert [index["index"] for index in document["indexes"]] == [f"stable/{b}" for b in BUILDS]
    assert [channels.releases(f"stable/{b}") for b in BUILDS] == [{"app==2", "lib==1"}] * 3
    assert len(channels.json("log", "--limit", 1)["runs"][0]["snapshots"]) == 3


@pytest.mark.parametrize(
    "source, destination, made",
    [
        ("t*/cu*", "s*x/b*", "sestx/b128"),
        ("*/cu128/", "*-old/", "test-old"),
        ("test/cu128*", "a.b*", "a.b"),
    ],
)
def test_each_star_is_paired(channels, source, destination, made):
    del channels.indexes["stable/cu128"]
    channels.indexes.update({"sestx/b128": {}, "sestx/b130": {}, "test-old": {}, "a.b": {}})
    channels.run("promote", source, destination, "app==1")
    assert channels.releases(made) == {"app==1", "lib==1"}


def test_an_error_in_one_index_leaves_all_as_they_are(channels, tmp_path):
    channels.run("add", "stable/cu128", wheel("app", "2").save(tmp_path / "other"))
    before = contents(channels, "stable")
    for dry_run in ([], ["-n"]):
        done = channels.run("promote", "test/*", "stable/*", *dry_run, code=1)
        assert "no index is changed, because this promote fails in stable/cu128" in done.stderr
        assert contents(channels, "stable") == before


@pytest.mark.parametrize(
    "args, message",
    [
        (["test/*", "stable/*", "cudnn"], "test/cpu has no project cudnn"),
        (["test/*", "stable/cpu"], "cannot be paired"),
        (["test/cpu", "stable/*"], "cannot be paired"),
        (["test/*", "stable/*u"], "no section [index stable/cpuu]"),
        (["tset/*", "stable/*"], "matches 'tset/*'"),
    ],
)
def test_bad_usage_in_one_pair_promotes_nothing(channels, args, message):
    assert message in channels.run("promote", *args, code=2).stderr
    assert contents(channels, "stable") == [set()] * 3


def test_taking_back_passes_over_an_index_without_the_release(channels):
    done = channels.run("yank", "*", "cudnn")
    assert "cudnn is not in test/cpu, stable/cpu" in done.stderr
    assert any("data-yanked" in link.attributes for link in channels.links("test/cu130").values())
    assert "no project absent" in channels.run("remove", "test/*", "absent", code=2).stderr
    channels.run("remove", "test/*", "app==1")
    assert not any("app==1" in releases for releases in contents(channels, "test"))
    channels.run("rollback", "test/*")
    assert all("app==1" in releases for releases in contents(channels, "test"))


def test_a_removal_that_one_index_refuses_happens_in_none(channels, tmp_path):
    channels.run("add", "test/cu128", wheel("tool", "1", ["app==1"]).save(tmp_path))
    channels.run("remove", "test/*", "app==1", code=1)
    assert all("app==1" in releases for releases in contents(channels, "test"))


def test_readers_answer_for_each_index(channels):
    listed = channels.json("list", "test/cu*")["matches"]
    assert [(m["index"], len(m["releases"])) for m in listed] == [
        ("test/cu128", 3),
        ("test/cu130", 4),
    ]
    assert "== stable/cpu test/cpu@1\n" in channels.run("diff", "stable/*", "test/*@1").stdout
    assert [m["index"] for m in channels.json("why", "*", "cudnn")["matches"]] == ["test/cu130"]
    assert len(channels.json("log", "test/*")["matches"]) == 3
    assert "one index" in channels.run("list", "test/*", "--format", "requirements", code=2).stderr


def test_retire_matches_only_what_has_left_the_config(channels):
    channels.run("retire", "test/*", code=2)
    del channels.indexes["test/cpu"], channels.indexes["test/cu128"]
    channels.run("retire", "test/*")
    assert [bool(releases) for releases in contents(channels, "test")] == [False, False, True]


def test_own_keys_win_and_then_the_first_defaults(mirror, upstream):
    upstream.add("app", "1", ["lib"])
    upstream.add("lib", "1")
    mirror.write("shared.txt", "app", "--index-url https://index.example/")
    mirror.indexes = {
        "a/own": {"dependencies": "yes", "allow": "ignored-option"},
        "a/x": {"deny": "gap"},
        "b": {},
    }
    mirror.extra = """
[Defaults a/*]
dependencies = no
deny = ignored-option
[defaults *]
dependencies = yes
pins = shared.txt
[defaults nightly]
keep = 1
"""
    problems = mirror.json("sync")["problems"]
    assert {(p["code"], p["index"]) for p in problems} == {
        ("ignored-option", "a/x"),
        ("ignored-option", "b"),
        ("unused-defaults", None),
    }
    assert [len(mirror.releases(index)) for index in mirror.indexes] == [2, 1, 2]


@pytest.mark.parametrize(
    "text, message",
    [
        ("[defaults x*]\nkep = 1", "unknown key 'kep' in [defaults]; the nearest is 'keep'"),
        ("[defaults x*]\nsdists = perhaps", "yes or no"),
        ("[defaults]\nkeep = 1", "as in [defaults nightly/*]"),
        ("[index nightly/*]", "use [defaults PATTERN]"),
    ],
)
def test_a_fault_in_defaults_shows_even_if_nothing_matches(mirror, text, message):
    mirror.extra = text
    assert message in mirror.sync(code=2).stderr


def test_an_accelerator_wins_over_an_inherited_cuda(mirror):
    mirror.indexes = {"a": {"accelerator": "cpu"}, "b": {}}
    mirror.extra = "[defaults *]\ncuda = 12.8"
    mirror.sync()
    assert [index["cuda"] for index in mirror.json("status")["indexes"]] == [None, "12.8"]


def test_parallel_jobs_wait_their_turn(mirror, tmp_path):
    mirror.indexes["nightly/cu130"] = {}
    mirror.settings["wait"] = 280
    command = mirror.command("add", "nightly/cu130")
    mirror.command = lambda *args: [*command, *args]
    jobs = [mirror.start(wheel(f"p{n}", "1").save(tmp_path)) for n in range(21)]
    outputs = [job.communicate() for job in jobs]
    assert [job.returncode for job in jobs] == [0] * 21, outputs
    assert len(mirror.releases()) == 21


def test_a_wait_ends_with_its_time_or_a_signal(mirror):
    mirror.pin()
    mirror.sync()
    with open(mirror.state / "lock", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        assert "waiting up to 1 s" in mirror.sync("--wait", 1, code=75).stderr
        waiting = mirror.start("gc", "--wait", 600)
        assert "waiting" in waiting.stderr.readline()
        waiting.send_signal(signal.SIGTERM)
        waiting.communicate()
        assert waiting.returncode == 1


def test_a_killed_promotion_has_happened_in_every_index_or_in_none(strace, memory, upstream):  # noqa: F811
    prepared = Mirror(memory / "prepared", upstream.url)
    prepared.indexes = {
        f"{channel}/{build}": {} for channel in ("test", "stable") for build in BUILDS
    }
    prepared.run("add", "test/*", wheel("app", "1").save(memory))
    args = ["promote", "test/*", "stable/*"]
    steps = list_steps(clone(prepared, memory / "undisturbed"), args)
    seen = []
    for number, step in enumerate(steps):
        if step.call != "fdatasync" and not (step.call.startswith("rename") and number % 3 == 0):
            continue
        mirror = clone(prepared, memory / str(number))
        assert strike(mirror, args, step, "kill")
        seen.append([len(releases) for releases in contents(mirror, "stable")])
        mirror.run(*args)
        assert [mirror.releases(f"stable/{build}") for build in BUILDS] == [{"app==1"}] * 3
    assert set(map(tuple, seen)) == {(0, 0, 0), (1, 1, 1)}
