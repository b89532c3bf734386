"""OSV's records: `audit`, the code `vulnerable`, and dumps that cannot be trusted."""

import email.utils
import json
import os
import random
import time

import pytest
from harness import osv
from harness.clients import pip_install
from harness.mirror import INDEX
from harness.osv import UNRELATED, events, record
from harness.upstream import status
from harness.wheels import wheel
from packaging.version import Version

FLAW = record("PYSEC-1", "lib", fixed="1.1", aliases=["CVE-2025-1"], summary="It leaks")


def codes(document):
    return sorted(problem["code"] for problem in document["problems"])


def found(mirror, *args, code=1):
    findings = mirror.json("audit", *args, code=code)["findings"]
    return [(item["project"], item["version"], item["id"], item["fixed"]) for item in findings]


@pytest.fixture
def flawed(mirror, upstream):
    """app needs lib 1.0, which has FLAW."""
    upstream.add("app", "1.0", ["lib"])
    upstream.add("lib", "1.0")
    mirror.pin("# the application", "app")
    mirror.sync()
    osv.publish(mirror, FLAW)
    return mirror


def test_audit_names_the_flaw_its_fix_and_the_pin(flawed):
    assert flawed.json("audit", code=1)["findings"] == [
        {
            "index": INDEX,
            "project": "lib",
            "version": "1.0",
            "id": "PYSEC-1",
            "aliases": ["CVE-2025-1"],
            "fixed": "1.1",
            "summary": "It leaks",
            "malware": False,
            "place": "pins/nightly-cu130.txt:2",
            "chain": "pins/nightly-cu130.txt:2: app → app 1.0 needs lib",
        }
    ]
    text = flawed.run("audit", "nightly/*", INDEX, code=1).stdout
    assert "PYSEC-1 (CVE-2025-1): fixed in 1.1" in text
    assert "pins/nightly-cu130.txt:2" in text
    assert "PYSEC-1" in flawed.run("audit", "-q", code=1).stderr
    osv.publish(flawed, UNRELATED)
    assert "0 findings" in flawed.run("audit").stdout
    flawed.run("audit", "absent", code=2)
    del flawed.settings["advisories"]
    assert "set `advisories`" in flawed.run("audit", code=2).stderr


def test_aliases_of_one_flaw_are_one_finding(flawed):
    osv.publish(
        flawed,
        record("GHSA-a", "lib", fixed="1.2", aliases=["CVE-2025-1"]),
        FLAW,
        record("GHSA-b", "LIB", "1.0.0"),
        record("GHSA-c", "lib", "1.0", withdrawn="2025-02-01T00:00:00Z"),
        {"id": "GHSA-d", "affected": [{"package": {"ecosystem": "npm", "name": "lib"}}]},
    )
    # 1.1 is no fix: the other record of that flaw still covers it.
    assert found(flawed) == [("lib", "1.0", "PYSEC-1", "1.2"), ("lib", "1.0", "GHSA-b", None)]
    assert flawed.json("audit", code=1)["findings"][0]["aliases"] == ["CVE-2025-1", "GHSA-a"]


def random_version(rng):
    release = ".".join(str(rng.choice([0, 0, 1, 2, 10])) for _ in range(rng.randint(1, 3)))
    suffix = rng.choice(["", "", "", "a1", "rc1", ".post1", ".dev0", "rc1.dev2", ".post0.dev1"])
    return rng.choice(["", "", "", "", "", "1!"]) + release + suffix


def random_range(rng):
    bounds = sorted({Version(random_version(rng)) for _ in range(rng.randint(1, 5))})
    closing = rng.choice(["fixed", "last_affected"])
    steps = [f"{closing if i % 2 else 'introduced'} {v}" for i, v in enumerate(bounds)]
    if rng.random() < 0.4:
        steps[0] = "introduced 0"
    rng.shuffle(steps)
    return events(*steps)


def is_affected(version, affected):
    """OSV's evaluation, for a version less its local label."""
    version = Version(Version(version).public)
    if version in map(Version, affected["versions"]):
        return True
    for item in affected.get("ranges", []):
        steps = [next(iter(event.items())) for event in item["events"]]
        inside = ("introduced", "0") in steps
        for kind, text in sorted(
            set(steps) - {("introduced", "0")}, key=lambda step: Version(step[1])
        ):
            if version > Version(text) or (version == Version(text) and kind != "last_affected"):
                inside = kind == "introduced"
        if inside:
            return True
    return False


@pytest.mark.parametrize("seed", range(int(os.environ.get("PINWHEEL_SEEDS", "2"))))
def test_ranges_match_as_packaging_orders_versions(mirror, tmp_path, seed):
    rng = random.Random(seed)
    labels = ["", "", "+cu130"]
    versions = [
        str(v) for v in {Version(random_version(rng) + rng.choice(labels)) for _ in range(80)}
    ]
    records = [
        record(
            f"PYSEC-{i}",
            "lib",
            *(random_version(rng) for _ in range(rng.randint(0, 3))),
            ranges=[random_range(rng) for _ in range(rng.randint(0, 2))],
        )
        for i in range(200)
    ]
    mirror.indexes[INDEX] = {}
    mirror.run("add", INDEX, *(wheel("lib", v).save(tmp_path / "in") for v in versions))
    osv.publish(mirror, *records)
    by_id = {item["id"]: item["affected"][0] for item in records}
    findings = found(mirror)
    expected = {(v, name) for v in versions for name in by_id if is_affected(v, by_id[name])}
    assert sorted((version, name) for _, version, name, _ in findings) == sorted(expected)
    assert 0.1 < len(expected) / len(versions) / len(records) < 0.9
    for _, version, name, fixed in findings:
        ranges = by_id[name].get("ranges", [])
        fixes = [Version(e["fixed"]) for item in ranges for e in item["events"] if "fixed" in e]
        later = [v for v in fixes if v > Version(version) and not is_affected(str(v), by_id[name])]
        assert (fixed and Version(fixed)) == min(later, default=None)


def test_a_git_range_and_a_local_label_do_not_mislead(mirror, upstream):
    """The shape of the Python advisory database's records for torch."""
    commits = {"type": "GIT", "events": [{"introduced": "0"}, {"fixed": "767f6aa4"}]}
    ranges = [commits, events("introduced 0", "fixed 1.13.1")]
    versions = ["1.13.0+cu117", "1.13.1+cu117", "2.0.0"]
    for version in versions:
        upstream.add("torch", version)
    mirror.pin(*(f"torch=={version}" for version in versions), index="stable")
    mirror.sync()
    osv.publish(mirror, record("PYSEC-2022-43015", "torch", "1.13.0", "0.1-old", ranges=ranges))
    assert found(mirror) == [("torch", "1.13.0+cu117", "PYSEC-2022-43015", "1.13.1")]


def test_a_flaw_stays_open_for_as_long_as_it_is_true(flawed, upstream):
    flawed.settings["metrics"] = "metrics.prom"
    assert codes(flawed.json("sync")) == ["vulnerable"]
    assert not flawed.sync("-q").stderr
    for command in ("status", "verify"):
        done = flawed.run(command)
        assert "PYSEC-1" in done.stdout + done.stderr
    assert 'code="vulnerable"' in (flawed.folder / "metrics.prom").read_text()
    assert "PYSEC-1" in (flawed.root / "browse" / INDEX / "index.html").read_text()
    flawed.run("status", "--deny", "vulnerable:cve-2025-1", code=1)
    upstream.add("lib", "1.1")
    flawed.indexes[INDEX]["keep"] = 1
    assert codes(flawed.json("sync")) == []
    assert "PYSEC-1" not in flawed.run("status").stderr


@pytest.mark.parametrize("subject", ["", ":lib", ":PYSEC-1", ":cve-2025-1"])
def test_a_flaw_is_allowed_by_project_id_or_alias(flawed, subject):
    flawed.sync()
    flawed.settings["deny"] = "vulnerable"
    flawed.indexes[INDEX]["allow"] = f"vulnerable{subject}"
    assert "PYSEC-1" not in flawed.run("status").stderr
    assert codes(flawed.json("sync")) == []
    assert flawed.json("audit")["allowed"] == 1


def test_allowing_one_advisory_leaves_the_others(flawed):
    osv.publish(flawed, FLAW, record("PYSEC-2", "lib", "1.0"))
    flawed.settings["allow"] = "vulnerable:CVE-2025-1"
    assert found(flawed) == [("lib", "1.0", "PYSEC-2", None)]
    flawed.settings.update(allow="vulnerable:lib", deny="vulnerable:PYSEC-1")
    assert found(flawed) == [("lib", "1.0", "PYSEC-1", "1.1")]


def test_selection_avoids_a_denied_flaw(mirror, upstream):
    for version in ("1.0", "2.0"):
        upstream.add("app", version, ["lib"])
        upstream.add("lib", version)
    upstream.add("lib", "2.1rc1")
    osv.publish(mirror, record("PYSEC-1", "lib", "2.0"), record("PYSEC-2", "app", "2.0"))
    mirror.pin("app", index="strict", deny="vulnerable")
    mirror.pin("app", index="one", deny="vulnerable:PYSEC-1")
    mirror.pin("app", index="lax")
    mirror.sync()
    assert mirror.releases("strict") == {"app==1.0", "lib==1.0"}
    assert mirror.releases("one") == {"app==2.0", "lib==1.0"}
    assert mirror.releases("lax") == {"app==2.0", "lib==2.0"}
    pip_install(mirror.url("strict"), "app")


def test_selection_goes_back_to_a_release_whose_dependency_is_clean(mirror, upstream):
    for version in ("1.0", "2.0"):
        upstream.add("app", version, [f"lib=={version}"])
        upstream.add("lib", version)
    osv.publish(mirror, record("PYSEC-1", "lib", "2.0"))
    mirror.pin("app", deny="vulnerable")
    [problem] = mirror.json("sync")["problems"]
    assert (problem["code"], "PYSEC-1" in problem["message"]) == ("held-back", True)
    assert mirror.releases() == {"app==1.0", "lib==1.0"}
    mirror.pin("app==2.0")
    assert codes(mirror.json("sync", code=1)) == ["vulnerable"]


def test_status_knows_what_audit_knows(flawed):
    assert codes(flawed.json("status")) == ["vulnerable"]
    osv.publish(flawed, FLAW, days_old=9)
    flawed.sync()
    assert codes(flawed.json("status")) == ["old-advisories", "vulnerable"]
    osv.publish(flawed, UNRELATED)
    assert codes(flawed.json("status")) == []


def test_a_denied_flaw_refuses_what_is_new_and_drops_nothing(flawed, upstream, tmp_path):
    upstream.add("lib", "1.0.1", payload=3_000_000)
    upstream.add("other", "1.0")
    flawed.settings["deny"] = "vulnerable"
    flawed.pin("app", "lib==1.0.1", "other")
    flawed.indexes["test"] = {}
    assert set(codes(flawed.json("sync", code=1))) == {"vulnerable"}
    assert flawed.releases() == {"app==1.0", "lib==1.0", "other==1.0"}
    assert not upstream.asked(r"lib-1\.0\.1.*whl$")
    own = wheel("lib", "0.9").save(tmp_path)
    for command in (("add", "test", own), ("promote", INDEX, "test", "lib")):
        assert "vulnerable" in codes(flawed.json(*command, code=1))
        assert flawed.releases("test") == set()


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-30])


WITHDRAWN_FROM_NPM = {
    "id": "GHSA-1",
    "withdrawn": "2025-01-01T00:00:00Z",
    "affected": [{"package": {"ecosystem": "npm", "name": "a"}}],
}
SPOILERS = {
    "missing": lambda path: path.unlink(),
    "cut": cut_short,
    "empty file": lambda path: path.write_bytes(b""),
    "error page": lambda path: path.write_text("<html>Sign in</html>"),
    "no records": lambda path: osv.write_zip(path, files={"README": ""}),
    "only malformed": lambda path: osv.write_zip(path, files={"a.json": "{"}),
    "another ecosystem": lambda path: osv.write_zip(path, WITHDRAWN_FROM_NPM),
}


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_an_unreadable_dump_never_passes_for_no_findings(flawed, spoil):
    flawed.sync()
    spoil(flawed.folder / "osv.zip")
    assert codes(flawed.json("audit", code=1)) == ["unreadable-advisories", "vulnerable"]
    (flawed.state / "advisories.db").unlink()
    document = flawed.json("audit", code=1)
    assert "unreadable-advisories" in codes(document)
    assert "findings" not in document
    assert codes(flawed.json("sync")) == ["unreadable-advisories", "vulnerable"]
    assert "cannot read the advisories" in flawed.run("status").stderr
    flawed.sync("--deny", "vulnerable:other", code=1)


def test_an_old_dump_fails_the_audit_unless_that_is_allowed(flawed):
    osv.publish(flawed, UNRELATED, days_old=6)
    flawed.run("audit")
    osv.publish(flawed, UNRELATED, days_old=8)
    assert codes(flawed.json("audit", code=1)) == codes(flawed.json("sync")) == ["old-advisories"]
    flawed.settings["allow"] = "old-advisories"
    flawed.run("audit")


def test_malformed_records_are_skipped_and_counted(flawed):
    sound = record("X-1", "lib", "1.0")
    affected = sound["affected"][0]
    bad = [
        b"",
        b"\xff\xfe{}",
        "[" * 100_000,
        "[]",
        json.dumps(sound)[:-9],
        json.dumps({**sound, "id": "a b\n"}),
        json.dumps({**sound, "affected": "lib"}),
        json.dumps({**sound, "affected": [affected, 7]}),
        json.dumps({**sound, "affected": [{**affected, "versions": [1.0]}]}),
        json.dumps(record("X-2", "lib", fixed="soon")),
        " " * 9_000_000,
    ]
    osv.publish(flawed, FLAW, files={f"bad-{i}.json": text for i, text in enumerate(bad)})
    for _ in range(2):
        document = flawed.json("audit", code=1)
        assert [item["id"] for item in document["findings"]] == ["PYSEC-1"]
        assert (document["dump"]["records"], document["dump"]["skipped"]) == (1, len(bad))
        assert "bad-0.json" in document["problems"][0]["message"]
    # A record that turns malformed is no sign that its flaw is gone.
    osv.publish(flawed, UNRELATED, files={"PYSEC-1.json": "{"})
    assert found(flawed) == [("lib", "1.0", "PYSEC-1", "1.1")]


def test_fields_of_no_use_are_passed_over_whatever_they_hold(flawed):
    odd = 'a "quote", \\"} ] { \\'
    unused = {"references": [{"url": odd}, [[1, None]]], "database_specific": {"id": odd}}
    osv.publish(
        flawed,
        {"details": odd, **unused, **FLAW, "summary": "references", "severity": None},
        {**unused, **record("PYSEC-2", "lib", "1.0", details=odd)},
    )
    findings = flawed.json("audit", code=1)["findings"]
    assert [item["summary"] for item in findings] == ["references", odd]


def test_a_folder_is_read_as_people_save_it(flawed):
    text = "\ufeff" + json.dumps(FLAW, indent=1).replace("\n", "\r\n")
    path = flawed.write("my osv/pypi/lib/One.JSON", text)
    flawed.write("my osv/pypi/lib/._One.JSON", "\0")
    flawed.write("my osv/.git/x.json", "")
    for location in ("my osv/", (flawed.folder / "my osv").as_uri(), path):
        flawed.settings["advisories"] = location
        assert codes(flawed.json("audit", code=1)) == ["vulnerable"]
    flawed.settings["advisories"] = "my osv"
    flawed.run("audit", code=1)
    before = path.stat()
    path.write_text(f"{text}\n".replace('"lib"', '"bil"'))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    flawed.run("audit")


def test_a_damaged_copy_is_made_again(flawed):
    flawed.sync()
    copy = flawed.state / "advisories.db"
    whole = copy.read_bytes()
    for damaged in (b"junk" * 99, whole[:8192] + b"\xff" * (len(whole) - 8192)):
        copy.write_bytes(damaged)
        assert codes(flawed.json("audit", code=1)) == ["vulnerable"]


def test_a_dump_at_a_url_is_cached(flawed, upstream):
    served = {"body": (flawed.folder / "osv.zip").read_bytes(), "ETag": '"1"'}

    def serve(handler):
        headers = {name: value for name, value in served.items() if name != "body"}
        is_same = handler.headers.get("If-None-Match") == served["ETag"]
        handler.reply(*((304, b"") if is_same else (200, served["body"])), headers)

    upstream.fail("/all.zip", serve)
    flawed.settings["advisories"] = upstream.origin.replace("//", "//me:secret@") + "/all.zip"
    flawed.sync()
    for args in ((), ("--offline",)):
        assert codes(flawed.json("audit", *args, code=1)) == ["vulnerable"]
    flawed.run("yank", INDEX, "app")
    assert [request.status for request in upstream.asked("/all.zip")] == [200, 304]

    served["Last-Modified"] = email.utils.formatdate(time.time() - 9 * osv.DAY, usegmt=True)
    served.update(ETag='"2"', body=osv.publish(flawed, UNRELATED).read_bytes())
    flawed.settings["advisories"] = upstream.origin.replace("//", "//me:secret@") + "/all.zip"
    assert codes(flawed.json("audit", code=1)) == ["old-advisories"]
    upstream.faults.clear()
    upstream.fail("/all.zip", status(500))
    done = flawed.run("audit", code=1)
    assert "goes by its copy" in done.stderr
    assert "secret" not in done.stderr
    assert b"secret" not in (flawed.state / "advisories.db").read_bytes()


def test_text_from_an_advisory_stays_text(flawed):
    text = "<script>x</script>\x1b[2J\nerror: forged %s\u202e" + "é" * 5000
    osv.publish(flawed, {**FLAW, "summary": text, "aliases": ["<b>", "CVE-2025-1"]})
    for command in ("sync", "audit", "status"):
        done = flawed.run(command, code=None)
        shown = done.stdout + done.stderr
        assert "PYSEC-1" in shown
        assert not {"\x1b", "\u202e"} & set(shown)
        assert "\nerror: forged" not in shown
        assert len(shown) < 2000
    page = (flawed.root / "browse" / INDEX / "index.html").read_text()
    assert "<script>x" not in page
    assert "&lt;script&gt;x" in page
