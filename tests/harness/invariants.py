"""What must hold of a mirror at any instant, judged with `packaging` and no help from pinwheel."""

import functools
import gzip
import hashlib
import html
import json
import os
import re
from urllib.parse import unquote

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name, parse_wheel_filename

FORMS = ("index.html", "index.json", "index.html.gz", "index.json.gz")
TARGET = {"sys_platform": "linux", "platform_machine": "x86_64", "python_version": "3.12"}


def read_files(folder):
    """Relative path to bytes; None for a directory."""
    found = {}
    for parent, _, names in os.walk(folder):
        prefix = f"{parent}/"[len(str(folder)) + 1 :]
        found[prefix] = None
        for name in names:
            with open(f"{parent}/{name}", "rb", buffering=0) as file:
                found[prefix + name] = file.read()
    return found


@functools.lru_cache(4096)
def parse_page(form, data):
    """(path below the root, sha256, sha256 of the metadata, is yanked) for each file."""
    text = (gzip.decompress(data) if form.endswith(".gz") else data).decode()
    if "json" in form:
        found = [
            (f["url"], f["hashes"]["sha256"], f["core-metadata"]["sha256"], f.get("yanked"))
            for f in json.loads(text).get("files", [])
        ]
    else:
        assert text.endswith("</html>\n"), "a page is cut short"
        link = r'<a href="([^"#]+)#sha256=(\w+)"[^>]*core-metadata="sha256=(\w+)"([^>]*)>'
        found = [(html.unescape(u), s, m, "yanked" in r) for u, s, m, r in re.findall(link, text)]
        assert len(found) == text.count("#sha256=")
    return [(unquote(url).lstrip("./"), sha, meta, bool(yank)) for url, sha, meta, yank in found]


@functools.lru_cache(4096)
def requirements_in(metadata, extras=frozenset()):
    found = [Requirement(text) for text in re.findall(r"Requires-Dist: (.*)", metadata.decode())]
    places = [{**TARGET, "extra": extra} for extra in ("", *extras)]
    return [need for need in found if not need.marker or any(map(need.marker.evaluate, places))]


@functools.cache
def release_of(path):
    return parse_wheel_filename(os.path.basename(path))[:2]


class View:
    """An index as one kind of client sees it in `files`. Making one checks each of its links."""

    def __init__(self, files, index, form="index.html"):
        self.metadata, self.rows = {}, set()
        page = re.compile(f"{re.escape(index)}/[^/]+/{re.escape(form)}")
        for name in filter(page.fullmatch, files):
            for path, sha256, metadata_sha256, yanked in parse_page(form, files[name]):
                for target, expected in ((path, sha256), (f"{path}.metadata", metadata_sha256)):
                    assert target in files, f"{name} links to {target}, which is missing"
                    assert hashlib.sha256(files[target]).hexdigest() == expected, target
                self.metadata[os.path.basename(path)] = files[f"{path}.metadata"]
                self.rows.add((os.path.basename(path), sha256, yanked))

    def lacks_a_need(self, filename, extras=frozenset(), seen=()):
        return (filename, extras) not in seen and not all(
            any(
                not self.lacks_a_need(other, frozenset(need.extras), (*seen, (filename, extras)))
                for other in self.matching(need)
            )
            for need in requirements_in(self.metadata[filename], extras)
        )

    def matching(self, need):
        project = canonicalize_name(need.name)
        return [
            filename
            for filename in self.metadata
            if release_of(filename)[0] == project
            and need.specifier.contains(release_of(filename)[1], prereleases=True)
        ]

    def broken(self):
        """The wheels that lack something, at any depth."""
        return set(filter(self.lacks_a_need, self.metadata))


def assert_installable(files, index):
    """In each form of the pages, every link is whole and every wheel has what it needs."""
    for form in FORMS:
        broken = View(files, index, form).broken()
        assert not broken, f"by {form}, {broken} of {index} lack what they need"
    for project in re.findall(r'href="([^"]+)"', files.get(f"{index}/index.html", b"").decode()):
        assert f"{index}/{project}index.html" in files, f"{project} is listed, with no page"


def rows_in_database(mirror, index):
    """To compare with View.rows."""
    sql = "SELECT filename, sha256, yanked FROM index_files WHERE index_name = ?"
    return {(name, sha256, bool(yanked)) for name, sha256, yanked in mirror.query(sql, index)}


def temporary_files(mirror):
    lasting = re.compile(r"|lock|\.pinwheel-id|partial/|(pinwheel|cache)\.db(-wal|-shm)?")
    in_state = [name for name in read_files(mirror.state) if not lasting.fullmatch(name)]
    return in_state + [str(path) for path in mirror.root.glob(".pinwheel-tmp")]
