"""Every release opens the mirrors that earlier ones wrote with fixtures/write.py."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from fixtures.write import stock
from harness import tree
from harness.clients import pip_install
from harness.mirror import INDEX, PINWHEEL, Mirror
from harness.wheels import X86

FIXTURES = sorted((Path(__file__).parent / "fixtures").glob("format-*"))
CUDNN_OLD = f"nvidia_cudnn_cu13-9.12.0.46-{X86}.whl"
INSTALL_HERE = ("--platform", "manylinux_2_27_x86_64", "--only-binary", ":all:")


class StoredMirror(Mirror):
    def command(self, *args):
        """Leaves the config as it is stored."""
        return [PINWHEEL, "-c", str(self.config), *map(str, args)]

    def installer_files(self):
        return {
            **tree.fingerprint(self.root / "nightly"),
            **tree.fingerprint(self.root / "packages"),
        }

    def view(self, name):
        """The rows as they were stored and as they are, in the columns of that time."""
        stored = json.loads((self.folder / "views.json").read_text())[name]
        rows = self.query(f"SELECT {stored['columns']} FROM {name}")
        return Counter(map(tuple, stored["rows"])), Counter(rows)


@pytest.fixture(params=FIXTURES, ids=lambda path: path.name)
def stored(request, tmp_path):
    folder = shutil.copytree(request.param, tmp_path / "stored")
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)  # distcheck's source is read-only
    return StoredMirror(folder, None)


def test_the_stored_format_has_a_fixture(mirror):
    mirror.pin()
    mirror.sync()
    newest = (FIXTURES[-1] / "state/pinwheel.db").read_bytes()
    user_version = int.from_bytes(newest[60:64], "big")
    assert mirror.query("PRAGMA user_version") == [(user_version,)], "run fixtures/write.py"


def test_it_is_read(stored):
    verified = stored.json("verify")
    assert (verified["problems"], verified["files"]) == ([], 6)
    releases = stored.json("list", INDEX)["releases"]
    assert [(r["project"], r["origin"], r["files"][0]["yank_reason"]) for r in releases] == [
        ("nvidia-cublas", "upstream", None),
        ("nvidia-cublas-cu13", "alias", None),
        ("nvidia-cudnn-cu13", "upstream", "our reason"),
        ("nvidia-cudnn-cu13", "upstream", None),
        ("torch", "local", None),
    ]
    log = [
        (run["command"], run["user"], run["snapshots"][0]["changes"][0]["change"])
        for run in stored.json("log", INDEX)["runs"]
    ]
    assert log == [
        ("yank", "ana", "yanked"),
        ("add", "ana", "added"),
        ("sync", "ana", "upgraded"),
        ("sync", "ana", "added"),
    ]


def test_it_installs(stored):
    assert pip_install(stored.url(), "torch", *INSTALL_HERE) == {
        "torch==2.10.0+cu130",
        "nvidia-cublas==13.0.0.19",
        "nvidia-cublas-cu13==13.0.0.19",
        "nvidia-cudnn-cu13==9.13.0.50",
    }


def test_a_sync_rewrites_no_installer_page_and_keeps_the_hold(stored, upstream):
    stock(upstream)
    before = stored.installer_files()
    synced = stored.json("sync", "--upstream", upstream.url)["indexes"]
    assert [(index["index"], index["snapshot"], index["held"]) for index in synced] == [
        ("nightly", 3, True),
        (INDEX, 4, False),
    ]
    assert stored.installer_files() == before
    assert not upstream.asked(r"\.whl$")


def test_its_views_keep_their_rows_and_columns(stored):
    stored.run("gc", "--older-than", "36500")  # a command that writes migrates the database
    for name in json.loads((stored.folder / "views.json").read_text()):
        then, now = stored.view(name)
        assert then and (then <= now if name == "run_history" else then == now), name


def test_it_rolls_back(stored):
    stored.run("rollback", INDEX, "1")
    assert "data-yanked" not in stored.links()[CUDNN_OLD].attributes
    assert len(stored.links()) == 3
    stored.run("rollback", "nightly", "2")
    assert stored.releases("nightly") == {"six==1.16.0", "six==1.17.0"}
    stored.run("verify")


def test_its_tree_alone_rebuilds_the_database(stored, upstream):
    listed, before = stored.json("list", INDEX), stored.installer_files()
    shutil.rmtree(stored.state)
    stored.run("verify", "--repair", "--upstream", upstream.url)
    assert stored.json("list", INDEX) == listed
    assert [index["held"] for index in stored.json("status")["indexes"]] == [True, False]
    assert stored.installer_files() == before


def test_an_alias_has_the_same_bytes_in_every_release(mirror, upstream):
    """Users' lock files hold these hashes."""
    upstream.add("nvidia-nvtx", "13.0.39", tag=X86)
    upstream.add("new", "1.0", ["six; extra == 'b'", "six; extra == 'a'"], python=">=3.8")
    mirror.extra = "[renames]\nold = new\n"
    mirror.pin("nvidia-nvtx-cu13==13.0.39", "old==1.0")
    mirror.sync()
    hashes = {name: tree.sha256_of(link.path) for name, link in mirror.links().items()}
    assert hashes["nvidia_nvtx_cu13-13.0.39-py3-none-any.whl"] == (
        "12c726a5e6c93a49d74a68ffcf0c96ee94fa102a0165ee97509c2fe75828f05c"
    )
    assert hashes["old-1.0-py3-none-any.whl"] == (
        "1c5bb84217f04a7e738002c80ad394931eacfc362913d478b280838a84f5c14b"
    )
