"""When wheels are read, what is stored, and wheels with bad libraries."""

import io
import random
import shutil
import subprocess
import zipfile

import pytest
from harness.libraries import deflated, fatbin, library
from harness.mirror import INDEX, cron_environment
from harness.wheels import X86, wheel


@pytest.fixture(autouse=True)
def one_python(mirror):
    mirror.settings["pythons"] = "3.12"


@pytest.fixture
def broken(upstream):
    return upstream.add("app", "1.0", tag=X86, members={"a.so": library("a.so", uses="absent")})


def codes(mirror, *args, code=0):
    return [problem["code"] for problem in mirror.json(*args, code=code)["problems"]]


def test_the_views_answer(mirror, upstream):
    nccl = library("libnccl.so.2", "ncclInit", glibc="2.17", gpu=fatbin("sm_90"))
    user = library("_C.so", uses="ncclInit", needs="libnccl.so.2")
    upstream.add("nccl", "2.0", tag=X86, members={"lib/libnccl.so.2": nccl, "a.so.txt": b""})
    upstream.add("torch", "1.0", ["nccl"], tag=X86, members={"torch/_C.so": user})
    mirror.pin("torch")
    mirror.sync()
    assert mirror.query(
        "SELECT project, path, machine, glibc, architectures FROM wheel_libraries"
        " WHERE soname IS NOT '_C.so'"
    ) == [("nccl", "lib/libnccl.so.2", "x86_64", "2.17", "sm_90")]
    needing = "SELECT project FROM library_dependencies WHERE needs = 'libnccl.so.2'"
    assert mirror.query(needing) == [("torch",)]
    having = "SELECT project, defined FROM library_symbols WHERE symbol = 'ncclInit' ORDER BY 1"
    assert mirror.query(having) == [("nccl", 1), ("torch", 0)]


def test_builds_share_their_symbols_and_gc_forgets_them(mirror, upstream):
    mirror.pin("app", keep=1)
    for version, defines in [("1.0", "a b"), ("1.1", "a b"), ("2.0", "a b c")]:
        upstream.add("app", version, tag=X86, members={"a.so": library("a.so", defines)})
        mirror.sync()
    counts = "SELECT (SELECT count(*) FROM wheel_facts), count(*) FROM symbol_lists"
    assert mirror.query(counts) == [(3, 3)]
    assert mirror.query("SELECT count(*) FROM symbols") == [(3,)]
    mirror.run("gc", "--older-than", "0")
    assert mirror.query(counts) == [(1, 2)]


def test_an_existing_mirror_is_read_by_its_next_sync(mirror, upstream, broken):
    mirror.pin("app", inspect="no")
    assert codes(mirror, "sync") == []
    assert mirror.query("SELECT * FROM wheel_facts") == []
    assert codes(mirror, "check", INDEX, code=1) == ["uninspected"]
    downloads = len(upstream.asked(r"\.whl$"))
    mirror.pin("app", inspect="yes")
    assert codes(mirror, "sync") == ["unloadable"]
    assert len(upstream.asked(r"\.whl$")) == downloads
    mirror.pin("app", inspect="no")
    assert codes(mirror, "sync") == codes(mirror, "status") == []


def test_a_frozen_index_is_read_too(mirror, broken):
    mirror.pin("app", inspect="no", frozen="yes")
    mirror.sync()
    mirror.pin("app", inspect="yes")
    assert codes(mirror, "sync") == ["unloadable"]


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
@pytest.mark.parametrize("command", [["sync"], ["check", INDEX]], ids=["sync", "check"])
def test_no_wheel_is_opened_again(mirror, broken, tmp_path, command):
    mirror.pin("app")
    mirror.sync()
    strace = ["strace", "-f", "-e", "trace=openat", "-o", tmp_path / "trace"]
    environment = cron_environment(ASAN_OPTIONS="detect_leaks=0")
    done = subprocess.run(
        [*strace, *mirror.command(*command)], env=environment, capture_output=True
    )
    assert b"[unloadable]" in done.stderr
    assert '.whl"' not in (tmp_path / "trace").read_text()


def test_a_dry_run_says_what_it_could_not_judge(mirror, upstream):
    upstream.add("app", "1.0", ["lib"], tag=X86, members={"a.so": library("a.so", uses="helps")})
    upstream.add("lib", "1.0", tag=X86, members={"b.so": library("b.so", "helps")})
    mirror.pin("app")
    mirror.sync()
    upstream.add("lib", "2.0", tag=X86, members={"b.so": library("b.so")})
    mirror.pin("app", "lib==2.0")
    said = mirror.sync("--dry-run").stderr
    assert "could not judge" in said and "lib 2.0" in said and "unloadable" not in said
    assert codes(mirror, "sync") == ["unloadable"]


def test_a_dry_run_reads_local_wheels_and_stores_nothing(mirror, broken, tmp_path):
    mirror.indexes[INDEX] = {}
    mirror.sync()
    assert codes(mirror, "add", "--dry-run", INDEX, broken.save(tmp_path)) == ["unloadable"]
    assert mirror.query("SELECT * FROM wheel_facts") == []


def test_damage_in_the_pool_is_not_stored_as_a_fact(mirror, broken):
    mirror.pin("app", inspect="no")
    mirror.sync()
    (stored,) = mirror.root.glob("packages/*/*/*.whl")
    stored.write_bytes(broken.data.replace(b"\x7fELF", b"\x7fOLF"))
    mirror.pin("app", inspect="yes")
    assert "it is damaged" in mirror.sync().stderr
    mirror.run("verify", "--repair")
    assert codes(mirror, "sync") == ["unloadable"]


@pytest.mark.parametrize("pack", [deflated, lambda dist: dist], ids=["deflated", "stored"])
def test_tables_are_found_all_over_a_large_library(mirror, upstream, pack):
    """The containers have odd sizes, so that headers fall on the edges of the reader's window."""
    draw = random.Random(1)
    gpu = b"".join(fatbin(f"sm_{number}", draw.randrange(9000)) for number in range(20, 900))
    names = " ".join(f"symbol_{draw.getrandbits(800):x}" for _ in range(3000))
    large = library("a.so", names, "absent", gpu=gpu, data=draw.randbytes(3 << 20))
    upstream.put(pack(wheel("app", "1.0", tag=X86, members={"a.so": large})))
    mirror.pin("app")
    assert codes(mirror, "sync") == ["unloadable"]
    ((architectures,),) = mirror.query("SELECT architectures FROM wheel_libraries")
    assert architectures.split() == [f"sm_{number}" for number in range(20, 900)]
    defined = mirror.query("SELECT symbol FROM library_symbols WHERE defined")
    assert {name for (name,) in defined} == set(names.split())


def test_bad_libraries_are_skipped_and_noted(mirror, upstream):
    sound = library("a.so", "one", gpu=fatbin("sm_90"))
    reasons = {
        "script.so": (b"/* GNU ld script */\nINPUT(libreal.so.1)\n", "linker script"),
        "empty.so": (b"", "no ELF file"),
        "header.so": (sound[:30], "cut short"),
        "cut.so": (sound[:-100], "cut short"),
        "stripped.so": (sound[:40] + bytes(8) + sound[48:], "no section headers"),
        "class.so": (sound[:4] + b"\x09" + sound[5:], "header cannot be read"),
        "object.so": (sound[:16] + b"\x01" + sound[17:], "no shared library"),
    }
    members = {name: content for name, (content, _) in reasons.items()}
    upstream.put(deflated(wheel("app", "1.0", tag=X86, members={**members, "a.so": sound})))
    mirror.pin("app")
    said = mirror.sync().stderr
    assert "skipped script.so: it is no ELF file" in said and "skipped 2 more" in said
    assert "skipped" not in mirror.sync().stderr
    checked = mirror.json("check", INDEX)
    assert checked["problems"] == []
    skipped = {item["path"]: item["reason"] for item in checked["skipped"]}
    assert skipped.keys() == reasons.keys()
    assert all(reason in skipped[name] for name, (_, reason) in reasons.items())


def test_libraries_with_random_damage_are_read_or_skipped(mirror, upstream):
    draw = random.Random(2)
    flags = "-Wl,-z,noseparate-code -Wl,-z,norelro"
    sound = library("a.so", "one", "two", "b.so", glibc="2.17", gpu=fatbin("sm_90"), flags=flags)
    members = {}
    for number in range(1500):
        damaged = bytearray(sound)
        for _ in range(draw.randint(1, 12)):
            damaged[draw.randrange(4, len(sound))] = draw.choice([0, 255, draw.randrange(256)])
        members[f"{number}.so"] = bytes(damaged)
    upstream.add("app", "1.0", tag=X86, members=members)
    mirror.pin("app")
    mirror.json("sync")
    report = mirror.json("check", INDEX, code=None)
    ((count, skipped),) = mirror.query("SELECT count(*), count(skipped) FROM wheel_libraries")
    assert count == len(members) and 0 < skipped < count
    assert len(report["skipped"]) == skipped


def with_stated_size(dist, size):
    """Rewrites the zip file's directory, which is all that a reader can go by."""
    packed = io.BytesIO(dist.data)
    with zipfile.ZipFile(packed, "a") as archive:
        archive.getinfo("a.so").file_size = size
        archive.comment = b"rewritten"
    dist.data = packed.getvalue()
    return dist


def test_a_library_past_the_limit_is_refused_unread(mirror, upstream):
    dist = deflated(wheel("app", "1.0", tag=X86, members={"a.so": library("a.so")}))
    upstream.put(with_stated_size(dist, (4 << 30) + 1))
    mirror.pin("app", deny="uninspected")
    (problem,) = mirror.json("sync", code=1)["problems"]
    assert problem["code"] == "uninspected" and "limit of 4 GiB" in problem["message"]
    assert not (mirror.root / INDEX / "app").exists()


@pytest.mark.parametrize(("size", "reason"), [(1000, "cut short"), (1 << 30, "damaged")])
def test_a_library_of_another_size_than_stated(mirror, upstream, size, reason):
    dist = deflated(wheel("app", "1.0", tag=X86, members={"a.so": library("a.so")}))
    upstream.put(with_stated_size(dist, size))
    mirror.pin("app")
    assert reason in mirror.sync().stderr


def test_text_from_a_wheel_stays_text(mirror, upstream):
    elf = library("a.so", uses="absent_symbol").replace(b"absent_symbol", b"<b>\x1b[2J\nerr\xff:")
    upstream.add("app", "1.0", tag=X86, members={"a.so": elf})
    mirror.pin("app")
    said = mirror.sync().stderr
    assert "[unloadable]" in said and "\x1b" not in said and "\nerr" not in said
    assert codes(mirror, "status") == ["unloadable"]
    assert "<b>\x1b" not in (mirror.root / "browse/index.html").read_text()
