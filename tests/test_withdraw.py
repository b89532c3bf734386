"""What takes files away: yank, remove, keep, gc, block and retire. And frozen, which keeps them."""

import contextlib
import os
import sqlite3

import pytest
from harness.clients import pip_install
from harness.mirror import INDEX
from harness.tree import fingerprint
from harness.wheels import ARM, X86, wheel

OTHER = "stable/cu130"


@pytest.fixture(autouse=True)
def releases(mirror, upstream):
    mirror.indexes[INDEX] = {}
    for version in "123":
        upstream.add("app", version, [f"lib=={version}"])
        upstream.add("lib", version)
        upstream.add("nvidia-cublas", f"13.{version}")


def sync(mirror, *pins, code=0, **keys):
    mirror.pin(*pins, **keys)
    return mirror.sync(code=code)


def add(mirror, *args, code=0, **options):
    return mirror.run("add", INDEX, wheel(*args, **options).save(mirror.folder), code=code)


def yanks(mirror):
    links = mirror.links().items()
    reasons = {"-".join(n.split("-")[:2]): k.attributes.get("data-yanked") for n, k in links}
    return {release: reason for release, reason in reasons.items() if reason is not None}


def pool(mirror):
    return {"-".join(p.name.split("-")[:2]) for p in mirror.root.glob("packages/*/*/*")}


def pass_days(mirror, days):
    earlier = f"strftime('%Y-%m-%dT%H:%M:%SZ', {{}}, '-{days} days')"
    with contextlib.closing(sqlite3.connect(mirror.state / "pinwheel.db")) as db, db:
        db.execute(f"UPDATE snapshots SET created_at = {earlier.format('created_at')}")
        db.execute(f"UPDATE runs SET started_at = {earlier.format('started_at')}")
    for path in mirror.root.glob("packages/*/*/*"):
        os.utime(path, (path.stat().st_mtime - days * 86400,) * 2)


def test_a_yank_hides_a_release_through_syncs_until_undone(mirror):
    sync(mirror, "lib==1", "lib==2")
    mirror.run("yank", INDEX, "lib==2", "--reason", 'bad <b> "ü"')
    mirror.sync()
    assert yanks(mirror) == {"lib-2": 'bad <b> "ü"'}
    assert pip_install(mirror.url(), "lib") == {"lib==1"}
    assert pip_install(mirror.url(), "lib==2") == {"lib==2"}
    mirror.run("yank", INDEX, "lib==2", "--undo")
    mirror.sync()
    assert yanks(mirror) == {}


def test_sync_finds_another_release_for_a_yanked_one(mirror):
    sync(mirror, "lib")
    mirror.run("yank", INDEX, "lib==3")
    mirror.sync()
    assert (mirror.releases(), yanks(mirror)) == ({"lib==2", "lib==3"}, {"lib-3": ""})


def test_a_yank_covers_later_files_and_outlasts_removal(mirror, upstream):
    mirror.settings["platforms"] = "linux_x86_64, linux_aarch64"
    upstream.add("native", "1", tag=X86)
    sync(mirror, "native==1")
    mirror.run("yank", INDEX, "native")
    sync(mirror, "lib")
    mirror.run("remove", INDEX, "native")
    upstream.add("native", "1", tag=ARM)
    sync(mirror, "native==1")
    assert mirror.query("SELECT yanked FROM index_files WHERE project = 'native'") == [(1,), (1,)]


def test_undo_cannot_lift_upstreams_yank(mirror, upstream):
    upstream.dists["lib-1-py3-none-any.whl"].yanked = "theirs"
    sync(mirror, "lib==1")
    assert "upstream" in mirror.run("yank", INDEX, "lib", "--undo", code=1).stderr
    assert yanks(mirror) == {"lib-1": "theirs"}


@pytest.mark.parametrize("name", ["nvidia-cublas", "NVIDIA_cublas_cu13"])
def test_a_yank_under_either_name_covers_both(mirror, name):
    sync(mirror, "nvidia-cublas-cu13==13.1", "nvidia-cublas-cu13==13.2")
    mirror.run("yank", INDEX, f"{name}==13.2")
    mirror.sync()
    assert set(yanks(mirror)) == {"nvidia_cublas-13.2", "nvidia_cublas_cu13-13.2"}
    mirror.run("yank", INDEX, f"{name}==13.2", "--undo")
    assert not yanks(mirror)


def test_remove_is_refused_while_a_pin_or_a_wheel_needs_it(mirror):
    sync(mirror, "app==1")
    sync(mirror, "app==2")
    assert "cu130.txt:1" in mirror.run("remove", INDEX, "app", code=1).stderr
    assert "app 2 needs lib==2" in mirror.run("remove", INDEX, "lib==2", code=1).stderr
    assert "app 1 needs it" in mirror.run("remove", INDEX, "lib==1", "-n", code=1).stderr
    assert len(mirror.releases()) == 4
    mirror.run("remove", INDEX, "app<2")
    mirror.run("remove", INDEX, "lib==1")
    mirror.sync()
    assert mirror.releases() == {"app==2", "lib==2"}


def test_a_yanked_release_is_still_needed(mirror):
    mirror.indexes[INDEX]["keep"] = 1
    add(mirror, "own", "1", ["lib<2"])
    assert "own 1 does not install" in mirror.run("yank", INDEX, "lib==1").stderr
    assert "own 1 needs it" in mirror.run("remove", INDEX, "lib==1", code=1).stderr
    add(mirror, "lib", "5")
    assert mirror.releases() == {"own==1", "lib==1", "lib==5"}


def test_a_bad_local_build_can_be_removed_if_the_pin_has_another(mirror):
    sync(mirror, "lib")
    add(mirror, "lib", "9")
    mirror.sync()
    mirror.run("remove", INDEX, "lib==9")
    mirror.sync()
    assert mirror.releases() == {"lib==3"}


def test_remove_covers_the_alias(mirror):
    sync(mirror, "nvidia-cublas-cu13==13.1", "nvidia-cublas==13.2")
    assert "cu130.txt:1" in mirror.run("remove", INDEX, "nvidia-cublas==13.1", code=1).stderr
    sync(mirror, "lib==1")
    mirror.run("remove", INDEX, "nvidia-cublas==13.1")
    mirror.run("remove", INDEX, "nvidia-cublas-cu13==13.2")
    assert mirror.releases() == {"lib==1"}
    assert not mirror.query("SELECT * FROM renames")


def test_keep_spares_what_a_pin_or_a_kept_wheel_needs(mirror):
    sync(mirror, "app==1", "nvidia-cublas-cu13==13.1", keep=1)
    add(mirror, "own", "1", ["lib==1; extra == 'old'"])
    sync(mirror, "app==3", "lib==2", "nvidia-cublas-cu13==13.2")
    cublas = {"nvidia-cublas==13.2", "nvidia-cublas-cu13==13.2"}
    assert mirror.releases() == {"own==1", "app==3", "lib==1", "lib==2", "lib==3"} | cublas
    add(mirror, "own", "2")
    assert mirror.releases() == {"own==2", "app==3", "lib==2", "lib==3"} | cublas


def test_keep_drops_nothing_in_a_run_with_an_error(mirror):
    sync(mirror, "app==1", keep=1)
    sync(mirror, "app==2", "absent", code=1)
    assert len(mirror.releases()) == 4
    sync(mirror, "app==2")
    assert mirror.releases() == {"app==2", "lib==2"}


def test_keep_counts_no_yanked_version_and_refuses_what_it_would_drop(mirror):
    mirror.indexes[INDEX]["keep"] = 2
    for version in ("9", "10"):
        add(mirror, "own", version)
    mirror.run("yank", INDEX, "own==10")
    add(mirror, "own", "11")
    assert "keeps" in add(mirror, "own", "8", code=1).stderr
    assert mirror.releases() == {"own==9", "own==10", "own==11"}


def test_gc_spares_other_indexes_and_recent_snapshots(mirror):
    mirror.pin("lib==1", index=OTHER)
    sync(mirror, "app==1", keep=1)
    sync(mirror, "app==2")
    pass_days(mirror, 31)
    sync(mirror, "app==3")
    size = next(mirror.root.glob("packages/*/*/app-1-*.whl")).stat().st_size
    before = fingerprint(mirror.root)
    assert mirror.json("gc", "--dry-run")["bytes"] == size
    assert f"would delete 1 file ({size} " in mirror.run("gc", "--dry-run").stdout
    assert fingerprint(mirror.root) == before
    mirror.run("gc")
    assert pool(mirror) == {"lib-1", "app-2", "lib-2", "app-3", "lib-3"}
    mirror.run("gc", "--older-than", 0)
    assert pool(mirror) == {"lib-1", "app-3", "lib-3"}
    sync(mirror, "app==2")
    mirror.run("verify")


def test_gc_leaves_what_is_not_ours(mirror):
    sync(mirror, "lib==1")
    strangers = [mirror.write(f"public/packages/{name}", "x") for name in ("README", "ab/notes")]
    mirror.run("gc", "--older-than", 0)
    assert all(path.exists() for path in strangers)


def test_gc_waits_out_a_lost_history(mirror):
    sync(mirror, "app==1", keep=1)
    pass_days(mirror, 100)
    sync(mirror, "app==2")
    (mirror.state / "pinwheel.db").unlink()
    assert not mirror.json("gc", "--dry-run")["deleted"]
    mirror.sync()
    assert not mirror.json("gc")["deleted"]
    pass_days(mirror, 31)
    mirror.run("gc")
    assert pool(mirror) == {"app-2", "lib-2"}


def test_an_index_that_left_the_config_stays_until_it_is_retired(mirror):
    mirror.pin("app==2", index="nightly")
    sync(mirror, "app==1")
    del mirror.indexes["nightly"]
    mirror.sync()
    mirror.run("gc", "--older-than", 0)
    assert pip_install(mirror.url("nightly"), "app") == {"app==2", "lib==2"}
    mirror.run("retire", "nightly")
    mirror.sync()
    assert os.listdir(mirror.root / "nightly") == ["cu130"]
    assert "app-2" in pool(mirror)
    mirror.run("gc", "--older-than", 0)
    assert pool(mirror) == {"app-1", "lib-1"}
    mirror.run("verify")


def test_a_retired_index_can_come_back(mirror):
    sync(mirror, "app==1", index=OTHER)
    del mirror.indexes[OTHER]
    mirror.run("retire", OTHER)
    mirror.run("rollback", OTHER)
    assert mirror.releases(OTHER) == {"app==1", "lib==1"}
    mirror.run("verify")


def test_a_frozen_index_is_filled_once(mirror, upstream):
    sync(mirror, "lib==1", "late", frozen="yes", code=1)
    mirror.run("yank", INDEX, "lib")
    upstream.add("late", "1")
    mirror.sync()
    upstream.requests.clear()
    sync(mirror, "lib==2", keep=1)
    assert mirror.releases() == {"lib==1", "late==1"}
    # It only looks whether its projects have been quarantined.
    assert sorted(r.path for r in upstream.requests) == ["/simple/late/", "/simple/lib/"]
    assert "frozen" in add(mirror, "own", "1").stderr


def test_block_reaches_every_index_and_lasts(mirror):
    for name in ("frozen", "held", "gone", "unasked"):
        mirror.pin("lib==1", index=name)
    sync(mirror, "lib==1")
    for name in (INDEX, "held", "unasked"):
        mirror.pin("lib==2", index=name)
    mirror.sync()
    mirror.run("rollback", "held")
    mirror.indexes["frozen"]["frozen"] = "yes"
    del mirror.indexes["gone"]
    mirror.block("lib==1")
    mirror.sync(INDEX)
    assert not mirror.query("SELECT * FROM index_files WHERE version = '1'")
    assert not [
        page for page in mirror.root.glob("**/lib/index.html") if "lib-1-" in page.read_text()
    ]
    assert "blocked.txt:1" in sync(mirror, "lib==1", code=1).stderr
    assert "blocked.txt:1" in add(mirror, "lib", "1", code=1).stderr
    assert "blocked.txt:1" in add(mirror, "own", "1", ["app==1"], code=1).stderr
    assert mirror.releases() == {"lib==2"}


def test_block_covers_the_alias(mirror):
    sync(mirror, "nvidia-cublas-cu13==13.1")
    mirror.block("nvidia-cublas==13.1")
    sync(mirror, "lib==1")
    assert mirror.releases() == {"lib==1"}


def test_a_wheel_left_without_its_need_is_an_error_until_it_is_repaired(mirror):
    add(mirror, "own", "1", ["lib==1", "nvidia-cublas"])
    mirror.block("lib==1")
    for _ in range(2):
        assert "error: own 1 does not install" in mirror.sync(code=1).stderr
    assert "own 1 needs it" in mirror.run("remove", INDEX, "nvidia-cublas", code=1).stderr
    assert "warning: own 1 does not install" in mirror.run("verify").stderr
    mirror.block()
    assert not mirror.sync().stderr
    assert "lib==1" in mirror.releases()


def test_an_unreadable_block_list_stops_every_change(mirror):
    sync(mirror, "lib==1")
    mirror.block("lib=2")
    assert "blocked.txt:1" in sync(mirror, "lib==2", code=2).stderr
    assert mirror.releases() == {"lib==1"}
