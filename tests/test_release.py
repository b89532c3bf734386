"""add, promote and rollback; and dry runs and bad input for each command that changes an index."""

import pytest
from harness.clients import pip_install
from harness.mirror import INDEX
from harness.tree import fingerprint
from harness.upstream import status
from harness.wheels import ARM, WIN, wheel

STABLE = "stable/cu130"
CUBLAS = {"nvidia-cublas==13.0.0.19", "nvidia-cublas-cu13==13.0.0.19"}


@pytest.fixture(autouse=True)
def two_indexes(mirror, upstream):
    mirror.indexes = {INDEX: {}, STABLE: {}}
    for version in "123":
        upstream.add("app", version, [f"lib=={version}"])
        upstream.add("lib", version)
    upstream.add("nvidia-cublas", "13.0.0.19")


def sync_to(mirror, *versions, **keys):
    for version in versions:
        mirror.pin(f"app=={version}", **keys)
        mirror.sync()


def add(mirror, *args, flags=(), code=0, **options):
    path = wheel(*args, **options).save(mirror.folder / "dist")
    return mirror.run("add", INDEX, path, *flags, code=code)


def state_of(mirror):
    snapshots = mirror.query("SELECT index_name, snapshot FROM index_snapshots")
    return fingerprint(mirror.root / "nightly"), fingerprint(mirror.root / "stable"), snapshots


def assert_sync_leaves_it(mirror):
    before = {index: mirror.links(index) for index in mirror.indexes}
    mirror.sync()
    assert {index: mirror.links(index) for index in mirror.indexes} == before


def test_add_mirrors_what_the_wheel_needs_under_any_name(mirror):
    add(mirror, "torch", "2.10.0+cu130", ["app==2", "nvidia-cublas-cu13==13.0.0.19"])
    everything = {"torch==2.10.0+cu130", "app==2", "lib==2"} | CUBLAS
    assert pip_install(mirror.url(), "torch") == everything
    assert mirror.query("SELECT requested, resolved FROM renames") == [
        ("nvidia-cublas-cu13", "nvidia-cublas")
    ]
    assert_sync_leaves_it(mirror)


def test_add_needs_no_network_for_what_the_index_has(mirror, upstream):
    sync_to(mirror, 1)
    upstream.requests.clear()
    add(mirror, "own", "1", ["lib"])
    assert mirror.releases() == {"app==1", "lib==1", "own==1"}
    assert not upstream.requests


def test_added_wheels_may_need_each_other(mirror):
    wheels = [wheel("vision", "1", ["torch==2"]), wheel("torch", "2")]
    mirror.run("add", INDEX, *[dist.save(mirror.folder) for dist in wheels])
    assert mirror.releases() == {"vision==1", "torch==2"}


@pytest.mark.parametrize("need", ["lib==9", "absent", "app==3"])
def test_a_wheel_whose_need_cannot_be_had_is_not_published(mirror, upstream, need):
    upstream.fail("/files/lib-3", status(500))
    wheels = [wheel("bad", "1", [need]), wheel("good", "1", ["lib==1"])]
    done = mirror.run("add", INDEX, *[dist.save(mirror.folder) for dist in wheels], code=1)
    assert "bad-1-py3-none-any.whl" in done.stderr
    assert mirror.releases() == {"good==1", "lib==1"}
    assert not list(mirror.root.glob("packages/*/*/bad-*"))


def test_add_refuses_a_gap_unless_told(mirror, upstream):
    mirror.settings["platforms"] = "linux_x86_64, linux_aarch64"
    upstream.add("arm-only", "1", tag=ARM)
    assert "linux_x86_64" in add(mirror, "own", "1", ["arm-only"], code=1).stderr
    add(mirror, "own", "1", ["arm-only"], flags=["--allow-gaps"])
    assert mirror.releases() == {"own==1", "arm-only==1"}
    assert "error" not in add(mirror, "own", "1", ["arm-only"]).stderr
    assert "no target" in add(mirror, "own", "1", tag=WIN, code=1).stderr


def test_the_same_bytes_do_nothing_and_others_are_refused_for_good(mirror):
    add(mirror, "own", "1")
    before = state_of(mirror), fingerprint(mirror.root / "packages")
    add(mirror, "own", "1")
    assert "sha256" in add(mirror, "own", "1", payload=10, code=1).stderr
    assert (state_of(mirror), fingerprint(mirror.root / "packages")) == before
    mirror.run("remove", INDEX, "own")
    mirror.run("gc", "--older-than", 0)
    assert "sha256" in add(mirror, "own", "1", payload=10, code=1).stderr
    add(mirror, "own", "1")
    mirror.assert_whole()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("own-1-py3-none-any.whl", b"no zip"),
        ("own-1-py3-none-any.whl", b""),
        ("own-1-py3-none-any.whl", wheel("own", "1").data[:-30]),
        ("own-1-py3-none-any.whl", wheel("own", "1").data.replace(b"__version__", b"__VERSION__")),
        ("own-2-py3-none-any.whl", wheel("own", "1").data),
        ("own.whl", wheel("own", "1").data),
        ("absent-1-py3-none-any.whl", None),
    ],
    ids=["text", "empty", "cut", "crc", "other-version", "bad-name", "missing"],
)
def test_what_is_no_wheel_is_refused_by_name(mirror, name, data):
    if data is not None:
        (mirror.folder / name).write_bytes(data)
    assert name in mirror.run("add", INDEX, mirror.folder / name, code=1).stderr
    assert not mirror.links()
    assert not list(mirror.state.glob("*/**/*"))


def test_promote_takes_releases_and_their_needs_without_copy_or_network(mirror, upstream):
    sync_to(mirror, 1, 2)
    pool = fingerprint(mirror.root / "packages")
    upstream.requests.clear()
    mirror.run("promote", INDEX, STABLE, "app==1")
    assert not upstream.requests
    assert fingerprint(mirror.root / "packages") == pool
    assert pip_install(mirror.url(STABLE), "app") == mirror.releases(STABLE) == {"app==1", "lib==1"}
    assert_sync_leaves_it(mirror)


def test_a_promoted_snapshot_never_changes(mirror):
    sync_to(mirror, 1, 2, keep=1)
    mirror.run("promote", f"{INDEX}@1", STABLE)
    pages = fingerprint(mirror.root / STABLE)
    sync_to(mirror, 3)
    mirror.run("gc", "--older-than", 0)
    assert mirror.releases(STABLE) == {"app==1", "lib==1"}
    assert fingerprint(mirror.root / STABLE) == pages
    mirror.assert_whole()


def test_promote_follows_aliases_and_extras(mirror, upstream):
    upstream.add("tool", "1", ["lib==3; extra == 'more'"])
    mirror.pin("nvidia-cublas-cu13==13.0.0.19", "tool[more]")
    mirror.sync()
    mirror.run("promote", INDEX, STABLE, "nvidia-cublas-cu13", "tool[more]")
    assert mirror.releases(STABLE) == CUBLAS | {"tool==1", "lib==3"}
    assert len(mirror.query("SELECT DISTINCT reason FROM renames")) == 1


def test_promote_carries_a_yank_and_respects_the_destinations(mirror):
    add(mirror, "own", "1", ["lib"])
    mirror.run("promote", INDEX, STABLE, "lib")
    mirror.run("yank", STABLE, "lib")
    assert "yanked" in mirror.run("promote", INDEX, STABLE, "own").stderr
    assert "data-yanked" in mirror.links(STABLE)["lib-3-py3-none-any.whl"].attributes
    add(mirror, "other", "1")
    mirror.run("yank", INDEX, "other")
    assert "other 1 (yanked)" in mirror.run("promote", INDEX, STABLE, "other").stdout


def test_promote_leaves_out_what_would_not_install(mirror):
    mirror.pin("app==1", "lib==2", dependencies="no")
    mirror.sync()
    assert "lib==1" in mirror.run("promote", INDEX, STABLE, code=1).stderr
    assert mirror.releases(STABLE) == {"lib==2"}
    mirror.indexes[STABLE]["dependencies"] = "no"
    mirror.run("promote", INDEX, STABLE)
    assert mirror.releases(STABLE) == {"app==1", "lib==2"}


def test_promote_keeps_the_destinations_bytes(mirror):
    add(mirror, "own", "1")
    theirs = wheel("own", "1", payload=10)
    mirror.run("add", STABLE, theirs.save(mirror.folder))
    assert "sha256" in mirror.run("promote", INDEX, STABLE, code=1).stderr
    assert mirror.links(STABLE)[theirs.filename].sha256 == theirs.sha256


@pytest.mark.parametrize("args", [("promote", f"{INDEX}@1", STABLE), ("rollback", INDEX)])
@pytest.mark.parametrize("cause", ["gc", "blocked"])
def test_what_is_deleted_or_blocked_does_not_come_back(mirror, args, cause):
    sync_to(mirror, 1, 2, keep=1)
    if cause == "gc":
        mirror.run("gc", "--older-than", 0)
    else:
        mirror.block("lib==1")
    done = mirror.run(*args, code=1)
    assert cause in done.stderr and "lib-1-" in done.stderr
    assert not {"app==1", "lib==1"} & (mirror.releases() | mirror.releases(STABLE))
    mirror.assert_whole()


def test_a_rollback_does_not_break_a_wheel_that_stays(mirror):
    add(mirror, "own", "1", ["lib>=1", "app==1"])
    add(mirror, "user", "1", ["lib"])
    mirror.run("remove", INDEX, "own")
    mirror.run("remove", INDEX, "app")
    add(mirror, "lib", "5")
    mirror.block("lib==1")
    mirror.sync()
    assert "stays as it is" in mirror.run("rollback", INDEX, 4, code=1).stderr
    assert mirror.releases() == {"user==1", "lib==5"}


def test_rollback_holds_the_index_until_its_pins_change(mirror, upstream):
    sync_to(mirror, 1, 2)
    upstream.requests.clear()
    mirror.run("rollback", INDEX)
    assert not upstream.requests
    assert not (mirror.root / INDEX / "lib/index.html").read_text().count("lib-2")
    mirror.pin("# only a comment is new", "App == 2")
    assert f"warning: {INDEX} is held" in mirror.sync().stderr
    assert mirror.releases() == {"app==1", "lib==1"}
    sync_to(mirror, 3)
    assert mirror.releases() == {"app==1", "lib==1", "app==3", "lib==3"}
    assert not mirror.sync().stderr


def test_a_hold_outlasts_an_unreadable_list_and_ends_with_unhold(mirror):
    sync_to(mirror, 1, 2)
    mirror.run("rollback", INDEX)
    (mirror.folder / mirror.indexes[INDEX]["pins"]).unlink()
    mirror.sync(code=1)
    sync_to(mirror, 2)
    assert "app==2" not in mirror.releases()
    mirror.sync("--unhold")
    assert "app==2" in mirror.releases()


def test_rollback_is_a_snapshot_that_can_be_rolled_back(mirror):
    mirror.pin("nvidia-cublas-cu13==13.0.0.19")
    mirror.sync()
    first = mirror.links()
    sync_to(mirror, 2)
    mirror.run("remove", INDEX, "nvidia-cublas")
    mirror.run("rollback", INDEX, 1)
    assert mirror.links() == first
    assert mirror.query("SELECT requested FROM renames") == [("nvidia-cublas-cu13",)]
    assert not (mirror.root / INDEX / "app").exists()
    mirror.run("rollback", INDEX)
    assert mirror.releases() == {"app==2", "lib==2"}
    commands = [c for (c,) in mirror.query("SELECT command FROM index_snapshots ORDER BY snapshot")]
    assert commands == ["sync", "sync", "remove", "rollback", "rollback"]


def test_rollback_of_an_index_without_pins_lasts(mirror):
    add(mirror, "own", "1")
    add(mirror, "own", "2", ["lib"])
    mirror.run("rollback", INDEX)
    assert mirror.releases() == {"own==1"}
    assert_sync_leaves_it(mirror)


@pytest.mark.parametrize(
    ("args", "shown"),
    [
        (["add", INDEX, "own-1-py3-none-any.whl"], "+ lib-3-py3-none-any.whl"),
        (["promote", INDEX, STABLE, "app==1"], "+ lib-1-py3-none-any.whl"),
        (["rollback", INDEX, 1], "- app-2-py3-none-any.whl"),
        (["remove", INDEX, "app==1"], "- app-1-py3-none-any.whl"),
        (["yank", INDEX, "app==1"], "yanked"),
        (["retire", "old"], "- app-2-py3-none-any.whl"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_dry_run_tells_what_would_happen_and_changes_nothing(mirror, args, shown):
    mirror.pin("app==2", index="old")
    sync_to(mirror, 1, 2)
    del mirror.indexes["old"]
    wheel("own", "1", ["lib==3"]).save(mirror.folder)
    before = fingerprint(mirror.root), mirror.query("SELECT * FROM run_history")
    assert shown in mirror.run(*args, "--dry-run", cwd=mirror.folder).stdout
    [forecast] = mirror.json(*args, "--dry-run", cwd=mirror.folder)["indexes"]
    assert (fingerprint(mirror.root), mirror.query("SELECT * FROM run_history")) == before
    [real] = mirror.json(*args, cwd=mirror.folder)["indexes"]
    assert real["changes"] and {**forecast, "snapshot": forecast["snapshot"] + 1} == real


def test_bad_input_names_the_nearest_and_changes_nothing(mirror):
    sync_to(mirror, 1, 2)
    before = fingerprint(mirror.root), mirror.query("SELECT * FROM run_history")
    for *args, expected in [
        ("add", "nightly/cu13", "x.whl", f"nearest: {INDEX}"),
        ("promote", "nigthly/cu130", STABLE, f"nearest: {INDEX}"),
        ("promote", INDEX, "stabel/cu130", f"nearest: {STABLE}"),
        ("promote", f"{INDEX}@7", STABLE, "nearest: 2"),
        ("promote", INDEX, STABLE, "app==1", "apq", "nearest: app"),
        ("promote", STABLE, INDEX, "no files"),
        ("rollback", "nightly", "nearest"),
        ("rollback", INDEX, "3", "nearest: 2"),
        ("rollback", INDEX, "yesterday", "no snapshot yesterday"),
        ("rollback", INDEX, "99999999999999999999", "no snapshot"),
        ("rollback", STABLE, "no earlier snapshot"),
        ("remove", INDEX, "lbi", "nearest: lib"),
        ("remove", INDEX, "app==7", "nearest: 1, 2"),
        ("remove", INDEX, "app=1", "NAME==VERSION"),
        ("remove", INDEX, "", "NAME==VERSION"),
        ("yank", INDEX, "app; python_version > '3'", "marker"),
        ("yank", INDEX, "app", "--undo", "--reason=x", "--undo"),
        ("retire", "nightly/cu131", f"nearest: {INDEX}"),
        ("retire", INDEX, "still in the config"),
        ("gc", "--older-than=-1", "--older-than"),
        ("gc", "--older-than=soon", "--older-than"),
        ("log", "stable", "nearest"),
        ("diff", f"{INDEX}@0", INDEX, "no snapshot 0"),
    ]:
        assert expected in mirror.run(*args, code=2).stderr, args
    assert (fingerprint(mirror.root), mirror.query("SELECT * FROM run_history")) == before
