"""Licences in the views and on the pages, and the bill of materials."""

import contextlib
import json
import shutil
import sqlite3
from urllib.parse import unquote

from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from harness.mirror import INDEX
from harness.wheels import WIN, X86, make_metadata, sdist, wheel
from packageurl import PackageURL

BSD = "Classifier: License :: OSI Approved :: BSD License"
MIT = "Classifier: License :: OSI Approved :: MIT License"
FULL_TEXT = "License: Copyright © Somebody" + "\n        All rights reserved." * 40
CASES = [
    (["License-Expression: MIT OR Apache-2.0", "License: other", BSD], "MIT OR Apache-2.0"),
    (["license:  NVIDIA  Proprietary\r\n  Software ", BSD], "NVIDIA Proprietary Software"),
    (["License: UNKNOWN", MIT, BSD, "Classifier: Topic :: System"], "BSD License; MIT License"),
    ([FULL_TEXT, BSD], "BSD License"),
    ([FULL_TEXT], ("Copyright © Somebody" + " All rights reserved." * 40)[:199] + "…"),
    (["License:", "Classifier: License :: OSI Approved"], None),
    (["License: <script>x</script>\x1b"], "<script>x</script>\x1b"),
    ([], None),
]


def licensed(name, version, headers, requires=(), **options):
    metadata = make_metadata(name, version, requires, headers=headers)
    return wheel(name, version, metadata=metadata, **options)


def bill(mirror, *args):
    text = mirror.run("list", INDEX, "--format", "cyclonedx", *args).stdout
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
    return json.loads(text)


def graph(document):
    def short(reference):
        return unquote(reference.removeprefix("pkg:pypi/"))

    return {short(d["ref"]): set(map(short, d["dependsOn"])) for d in document["dependencies"]}


def licenses(mirror, view="index_files"):
    return [text for (text,) in mirror.query(f"SELECT license FROM {view} ORDER BY project")]


def test_the_licence_comes_from_the_best_field(mirror, upstream):
    for i, (headers, _) in enumerate(CASES):
        upstream.put(licensed(f"p{i}", "1.0", headers))
    mirror.pin(*(f"p{i}" for i in range(len(CASES))))
    mirror.sync()
    expected = [text for _, text in CASES]
    assert licenses(mirror) == licenses(mirror, "file_history") == expected
    page = (mirror.root / "browse" / INDEX / "index.html").read_text()
    assert "MIT OR Apache-2.0" in page
    assert "&lt;script&gt;x" in page
    assert "<script>x" not in page
    declared = [component.get("licenses", [{}])[0] for component in bill(mirror)["components"]]
    assert declared[0]["expression"] == expected[0]
    assert [item.get("license", {}).get("name") for item in declared[1:]] == expected[1:]
    shutil.rmtree(mirror.state)
    mirror.run("verify", "--repair")
    assert licenses(mirror) == expected


def test_stored_wheels_get_their_licence_from_the_pool(mirror, upstream, tmp_path):
    upstream.put(licensed("a", "1.0", ["License: MIT"]))
    mirror.pin("a", frozen="yes")
    mirror.sync()
    mirror.run("add", INDEX, licensed("b", "1.0", [BSD]).save(tmp_path))
    # As the migration leaves what release 1.0 stored.
    with contextlib.closing(sqlite3.connect(mirror.state / "pinwheel.db")) as db:
        db.executescript(
            """UPDATE files SET license_unread = 1;
            UPDATE metadata SET license = NULL, digest = id,
                headers = substr(headers, 1, instr(headers, 'License') - 1)"""
        )
    upstream.close()
    mirror.run("list", INDEX)
    assert licenses(mirror) == [None, None]
    mirror.run("gc")
    assert licenses(mirror) == ["MIT", "BSD License"]
    assert "BSD License" in (mirror.root / "browse" / INDEX / "index.html").read_text()
    assert mirror.query("SELECT max(snapshot) FROM index_snapshots") == [(2,)]
    mirror.run("verify")


def test_the_bill_has_purls_hashes_and_the_graph(mirror, upstream, tmp_path):
    needs = ["lib[fast]<2", "colour; sys_platform == 'win32'", "nvidia-cublas-cu13==13.0.0.19"]
    needs += ["tool; sys_platform == 'darwin'", "tool; extra == 'dev'"]
    wheels = [upstream.add("App.X", "1.0+cu130", needs, tag=tag) for tag in (X86, WIN)]
    upstream.add("lib", "1.0", ["lib[simd]; extra == 'fast'", "speed; extra == 'simd'"])
    upstream.add("nvidia-cublas", "13.0.0.19")
    for project, version in [("lib", "2.0"), ("speed", "1!1"), ("colour", "1"), ("tool", "1")]:
        upstream.add(project, version)
    upstream.put(sdist("source", "1"))
    mirror.settings.update(platforms="linux_x86_64, win_amd64", public_url="https://m.example/w")
    mirror.write("app.txt", "app-x")
    mirror.write("rest.txt", "lib==2.0", "tool", "source")
    mirror.indexes[INDEX] = {"pins": "app.txt, rest.txt", "sdists": "yes"}
    mirror.sync()
    mirror.run("add", INDEX, wheel("mine", "1", ["tool"]).save(tmp_path))

    of_app = {
        "app-x@1.0+cu130": {"lib@1.0", "colour@1", "nvidia-cublas-cu13@13.0.0.19"},
        "lib@1.0": {"speed@1!1"},
        "nvidia-cublas-cu13@13.0.0.19": {"nvidia-cublas@13.0.0.19"},
        **dict.fromkeys(["colour@1", "speed@1!1", "nvidia-cublas@13.0.0.19"], set()),
    }
    assert graph(bill(mirror, "--pins", "app.txt")) == {"index": {"app-x@1.0+cu130"}, **of_app}
    document = bill(mirror)
    assert graph(document) == {
        "index": {"app-x@1.0+cu130", "lib@2.0", "tool@1", "source@1", "mine@1"},
        "mine@1": {"tool@1"},
        **dict.fromkeys(["lib@2.0", "tool@1", "source@1"], set()),
        **of_app,
    }
    components = document["components"]
    assert {f"{c['name']}=={c['version']}" for c in components} == mirror.releases()
    for component in components:
        purl = PackageURL("pypi", name=component["name"], version=component["version"])
        assert component["purl"] == purl.to_string()
    assert {item["content"] for item in components[0]["hashes"]} == {w.sha256 for w in wheels}
    for reference in components[0]["externalReferences"]:
        path = unquote(reference["url"].removeprefix("https://m.example/w/"))
        assert (mirror.root / path).is_file()
    assert bill(mirror, "--quiet") == document


def test_an_empty_index_has_a_valid_bill(mirror):
    mirror.indexes[INDEX] = {}
    assert bill(mirror)["components"] == []
