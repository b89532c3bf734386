"""The main job, from pins to an index that installs."""

import contextlib
import itertools
import os
import pty
import re
import sqlite3
import subprocess

import pytest
from harness import tree
from harness.clients import pip_install, uv_install
from harness.mirror import INDEX, cron_environment
from harness.upstream import status
from harness.wheels import ARM, X86, make_metadata, sdist, wheel

PINS = "pins/nightly-cu130.txt"


@pytest.mark.parametrize("install", [pip_install, uv_install])
def test_pins_and_their_needs_install_from_the_index_alone(mirror, upstream, install):
    upstream.add("app", "1.0", ["Lib.Core[fast]>=1", "win; os_name == 'nt'"])
    upstream.add("lib-core", "1.1", ["speed; extra == 'fast'"], tag=X86)
    upstream.add("speed", "2.0+cu130")
    mirror.pin("App==1.0")
    mirror.sync()
    upstream.close()
    assert install(mirror.url(), "app") == {"app==1.0", "lib-core==1.1", "speed==2.0+cu130"}


def test_a_second_sync_does_nothing(mirror, upstream):
    upstream.add("a", "1", ["b"])
    upstream.add("b", "1")
    mirror.pin("a==1", "b==1")
    mirror.sync()
    before = tree.fingerprint(mirror.root / "nightly") | tree.fingerprint(mirror.root / "packages")
    upstream.requests.clear()

    assert "no change" in mirror.sync().stdout
    assert sorted((r.path, r.status) for r in upstream.requests) == [
        ("/simple/a/", 304),
        ("/simple/b/", 304),
    ]
    after = tree.fingerprint(mirror.root / "nightly") | tree.fingerprint(mirror.root / "packages")
    assert after == before
    assert mirror.query("SELECT snapshot, command FROM index_snapshots") == [(1, "sync")]


def test_a_sync_of_many_projects_mends_just_what_is_damaged(mirror, upstream):
    """Enough of them for every step that has threads to use them."""
    wheels = [upstream.add(f"p{number}", "1") for number in range(80)]
    mirror.pin(*(f"p{number}" for number in range(80)))
    mirror.pin("p7", index="other")
    mirror.sync()
    page, lost = mirror.root / INDEX / "p41/index.html", mirror.links()[wheels[7].filename].path
    text, before = page.read_text(), tree.fingerprint(mirror.root / INDEX)
    page.write_text(text.replace("<a ", "<b "))
    lost.unlink()
    assert mirror.sync().stderr.count("restored") == 1
    assert (page.read_text(), lost.read_bytes()) == (text, wheels[7].data)
    after = tree.fingerprint(mirror.root / INDEX)
    assert [path for path in after if after[path] != before[path] and path.is_file()] == [page]


def test_indexes_share_one_download_and_one_copy(mirror, upstream):
    big = upstream.add("a", "1", payload=600_000)
    mirror.pin("a", index="one")
    mirror.pin("a", index="two")
    mirror.sync()
    mirror.pin("a", index="three")
    mirror.sync()
    assert sum(request.sent for request in upstream.asked(r"\.whl$")) == len(big.data)
    assert len({mirror.links(index)[big.filename].path for index in mirror.indexes}) == 1


def test_sync_only_adds(mirror, upstream):
    old = upstream.add("a", "1")
    upstream.add("a", "2")
    mirror.pin("a==1")
    mirror.sync()
    del upstream.dists[old.filename]
    assert "a 1 is gone from upstream" in mirror.sync().stderr
    mirror.pin("a==2")
    done = mirror.sync()
    assert "a 1 → 2" in done.stdout and "warning" not in done.stderr
    assert mirror.releases() == {"a==1", "a==2"}


def test_a_bad_pin_fails_alone_and_keeps_what_it_had(mirror, upstream):
    for name, version in [("a", "1.0"), ("a", "1.2"), ("b", "1")]:
        upstream.add(name, version)
    mirror.pin("a==1.0")
    mirror.sync()
    mirror.pin("a==1.1", "c=1", "b", "-e git+https://git.example/x")
    done = mirror.sync(code=1)
    assert (
        f"error: {PINS}:1: a has no version 1.1 [unresolvable]\n  nearest: 1.0, 1.2\n"
        in done.stderr
    )
    assert f"error: {PINS}:2:" in done.stderr and f"error: {PINS}:4:" in done.stderr
    assert re.search(r"missed +a==1\.1", done.stdout)
    assert mirror.releases() == {"a==1.0", "b==1"}


def test_a_failed_download_holds_back_what_needs_it(mirror, upstream):
    upstream.add("app", "1", ["lib", "shared"])
    upstream.add("lib", "1")
    upstream.add("lib", "2", payload=600_000)
    upstream.add("other", "1", ["shared"])
    upstream.add("shared", "1")
    upstream.fail(r"lib-2.*\.whl$", status(503))
    mirror.pin("app", "other")
    assert f"{PINS}:1: app → app 1 needs lib" in mirror.sync(code=1).stderr
    assert mirror.releases() == {"other==1", "shared==1"}
    upstream.faults.clear()
    mirror.sync()
    assert mirror.releases() == {"app==1", "lib==2", "other==1", "shared==1"}


def test_the_wheels_own_metadata_wins_over_upstreams_copy(mirror, upstream):
    upstream.add("a", "1", ["b"], payload=600_000).metadata = make_metadata("a", "1")
    upstream.add("b", "1")
    mirror.pin("a")
    mirror.sync()
    assert pip_install(mirror.url(), "a") == {"a==1", "b==1"}


def test_an_unreachable_upstream_is_one_error(mirror, upstream):
    mirror.pin(*(f"p{number}==1" for number in range(40)))
    upstream.close()
    errors = mirror.sync(code=1).stderr
    assert errors.count("error:") == 1 and upstream.origin in errors and f"{PINS}:1" in errors


def test_a_project_that_upstream_drops_is_an_error_and_stays(mirror, upstream):
    upstream.add("a", "1")
    mirror.pin("a==1")
    mirror.sync()
    upstream.dists.clear()
    assert f"a is not on the upstream {upstream.url}" in mirror.sync(code=1).stderr
    assert mirror.releases() == {"a==1"}


@pytest.mark.parametrize("pin", ["a==1", "b"])
def test_new_bytes_under_a_published_name_are_an_error(mirror, upstream, pin):
    first = upstream.add("a", "1")
    upstream.add("b", "1")
    mirror.pin("a==1")
    mirror.sync()
    upstream.add("a", "1", summary="rebuilt")
    mirror.pin(pin)
    errors = mirror.sync(code=1).stderr
    assert errors.count("error:") == 1 and "sha256" in errors and first.filename in errors
    assert mirror.links()[first.filename].sha256 == first.sha256
    mirror.assert_whole()


def test_a_folder_upstream_is_watched_for_new_bytes(mirror, tmp_path):
    path = wheel("a", "1").save(tmp_path / "wheels")
    mirror.settings["upstream"] = path.parent
    mirror.pin("a")
    mirror.sync()
    os.utime(path, (1, 1))
    assert "no change" in mirror.sync().stdout
    wheel("a", "1", summary="rebuilt").save(path.parent)
    assert "new bytes upstream" in mirror.sync(code=1).stderr


def test_upstreams_yanks_are_followed_after_the_pin_moves_on(mirror, upstream):
    old = upstream.add("a", "1")
    upstream.add("b", "1")
    mirror.pin("a")
    mirror.sync()
    mirror.pin("b")
    for reason in ["broken", "", None]:
        old.yanked = reason
        mirror.sync()
        assert mirror.links()[old.filename].attributes.get("data-yanked") == reason


@pytest.mark.parametrize("upstream_gives_hashes", [True, False])
def test_only_files_with_a_listed_hash_are_taken(mirror, upstream, upstream_gives_hashes):
    listed, other = upstream.add("a", "1", tag=X86), upstream.add("a", "1")
    upstream.add("b", "1")
    for dist in upstream.dists.values():
        dist.hashes = None if upstream_gives_hashes else {}
    mirror.pin(f"a==1 --hash=sha256:{listed.sha256}", f"b==1 --hash=sha256:{other.sha256}")
    assert f"{PINS}:2: b 1 has no file with a sha256" in mirror.sync(code=1).stderr
    assert list(mirror.links()) == [listed.filename]


def test_a_gap_is_a_warning_or_with_strict_an_error(mirror, upstream):
    upstream.add("a", "1", tag=ARM)
    mirror.pin("a", platforms="linux_x86_64 linux_aarch64")
    assert (
        f"error: {PINS}:1: a 1 has no wheel for linux_x86_64"
        in mirror.sync("--strict", code=1).stderr
    )
    assert not mirror.releases()
    assert f"warning: {PINS}:1: a 1 has no wheel for linux_x86_64" in mirror.sync().stderr
    assert mirror.releases() == {"a==1"}


def test_quiet_gives_errors_and_new_warnings_alone(mirror, upstream):
    upstream.add("a", "1", python=">=3.12")
    upstream.add("b", "1", python=">=3.13")
    mirror.pin("a")
    mirror.pin("a", index="other")
    assert "warning" in mirror.sync("--quiet").stderr
    for index in ["other", INDEX]:
        done = mirror.sync("--quiet", index)
        assert (done.stdout, done.stderr) == ("", "")
    mirror.pin("a", "b", "c")
    for is_first in [True, False]:
        news = mirror.sync("--quiet", code=1).stderr
        assert "error:" in news and "a 1" not in news and ("b 1" in news) == is_first


def test_a_dry_run_tells_what_the_real_run_does(mirror, upstream):
    old = upstream.add("a", "1")
    mirror.pin("a", keep=1)
    mirror.sync()
    new = upstream.add("a", "2")
    before = tree.fingerprint(mirror.root)
    upstream.requests.clear()

    lines = mirror.sync("--dry-run").stdout.splitlines()
    assert f"  + {new.filename}" in lines and f"  - {old.filename}" in lines
    assert not upstream.asked(r"\.whl$") and tree.fingerprint(mirror.root) == before
    assert mirror.query("SELECT count(*) FROM run_history") == [(1,)]
    mirror.sync()
    assert list(mirror.links()) == [new.filename]


def test_a_first_dry_run_makes_no_tree_and_no_database(mirror):
    mirror.pin("missing")
    mirror.sync("--dry-run", code=1)
    assert not mirror.root.exists() and not (mirror.state / "pinwheel.db").exists()


def test_sdists_come_with_their_release(mirror, upstream):
    upstream.add("a", "1")
    source = upstream.put(sdist("a", "1", static=False))
    mirror.pin("a", sdists="yes")
    assert f"{source.filename} has no static metadata" in mirror.sync().stderr
    assert "data-core-metadata" not in mirror.links()[source.filename].attributes
    mirror.assert_whole()


def test_a_long_chain_and_a_long_walk_back_resolve(mirror, upstream):
    for number in range(150):
        upstream.add(f"p{number}", "1", [f"p{number + 1}"])
        upstream.add("p150", f"{number + 1}", ["missing"] if number else [])
    mirror.pin("p0")
    mirror.sync()
    assert mirror.releases() == {f"p{number}==1" for number in range(151)}


@pytest.mark.parametrize("damaged", ["min", "max"])
def test_a_damaged_record_among_many_is_noticed_and_repaired(mirror, upstream, damaged):
    """Other threads parse the first records, and the main thread the last."""
    for number in range(200):
        upstream.add(f"p{number}", "1", ["other>=1; extra == 'x'"])
    mirror.pin(*(f"p{number}==1" for number in range(200)))
    mirror.sync()
    before = mirror.links()
    with contextlib.closing(sqlite3.connect(mirror.state / "pinwheel.db")) as db, db:
        db.execute(
            f"UPDATE metadata SET headers = '' WHERE id = (SELECT {damaged}(id) FROM metadata)"
        )

    assert "the record of a file cannot be read" in mirror.sync(code=1).stderr
    mirror.run("verify", "--repair")
    mirror.sync()
    assert mirror.links() == before and len(before) == 200


def test_a_search_that_explodes_stops_and_names_the_pins(mirror, upstream):
    pigeons, holes = range(1, 11), range(1, 10)
    for pigeon, hole in itertools.product(pigeons, holes):
        upstream.add(f"pigeon{pigeon}", str(hole), [f"hole{hole}=={pigeon}"])
        upstream.add(f"hole{hole}", str(pigeon))
    upstream.add("loft", "1", [f"pigeon{pigeon}" for pigeon in pigeons])
    upstream.add("plain", "1")
    mirror.pin("plain", "loft")
    errors = mirror.sync(code=1).stderr
    assert "limit" in errors and f"tighten {PINS}:2: loft" in errors
    assert mirror.releases() == {"plain==1"}


def test_a_project_cannot_take_the_place_of_a_nested_index(mirror, upstream):
    upstream.add("cu130", "1")
    upstream.add("a", "1")
    mirror.pin("cu130", "a", index="nightly")
    mirror.pin("a")
    assert "where the index nightly/cu130 is" in mirror.sync(code=1).stderr
    assert mirror.releases("nightly") == mirror.releases() == {"a==1"}


def run_on_terminal(mirror, **environment):
    ours, theirs = pty.openpty()
    pipes = {"stdout": theirs, "stderr": theirs}
    with subprocess.Popen(mirror.command("sync"), env=cron_environment(**environment), **pipes):
        os.close(theirs)
        output = b""
        with open(ours, "rb", buffering=0) as terminal, pytest.raises(OSError):
            while chunk := terminal.read(4096):
                output += chunk
    return output.decode()


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_shows_progress(mirror, upstream, no_color):
    upstream.add("a", "1", payload=8_000_000)
    mirror.settings["rate_limit"] = "3M"
    mirror.pin("a", "missing")
    output = run_on_terminal(mirror, NO_COLOR=no_color)
    assert re.search(r"\r.*of 8\.0 MB +[\d.]+ [kM]B/s +\d+:\d\d left", output)
    assert ("\033[" in output) == (not no_color)


def test_cron_gets_plain_lines(mirror, upstream):
    upstream.add("a", "1", payload=600_000).yanked = "\033[2J\rgone"
    mirror.pin("a==1", "missing")
    outputs = [mirror.sync(code=1, text=False), mirror.run("list", INDEX, text=False)]
    assert b"\\x1b[2J\\x0dgone" in outputs[1].stdout
    assert not any(re.search(b"[\r\033]", done.stdout + done.stderr) for done in outputs)


def test_a_promoted_snapshot_follows_no_yank_until_it_gets_more(mirror, upstream):
    first = upstream.add("a", "1")
    upstream.add("b", "1")
    mirror.pin("a==1")
    mirror.indexes |= {"fixed": {}, "stable": {}}
    mirror.sync()
    mirror.run("promote", f"{INDEX}@1", "fixed")
    mirror.run("promote", INDEX, "stable")

    def yanked_in():
        assert "held" not in mirror.sync().stderr
        return {name for (name,) in mirror.query("SELECT index_name FROM index_files WHERE yanked")}

    first.yanked = "broken"
    mirror.pin("b")
    assert yanked_in() == {INDEX, "stable"}
    mirror.run("promote", INDEX, "fixed", "b")
    assert yanked_in() == {INDEX, "stable", "fixed"}
