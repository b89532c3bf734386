"""Reads a published tree as a client would, with no help from pinwheel."""

import gzip
import hashlib
import json
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urldefrag


@dataclass
class Link:
    path: Path
    sha256: str
    attributes: dict


class Anchors(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.found = []
        text = page.read_text()
        assert text.rstrip().endswith("</html>"), f"{page} is cut short"
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        if tag == "a":
            self.found.append(dict(attrs))


def links(project_folder):
    """Filename to Link; empty if the project has no page."""
    page = project_folder / "index.html"
    found = {}
    for attributes in Anchors(page).found if page.exists() else []:
        target, fragment = urldefrag(attributes["href"])
        path = (project_folder / unquote(target)).resolve()
        found[path.name] = Link(path, fragment.removeprefix("sha256="), attributes)
    return found


def projects(index_folder):
    page = index_folder / "index.html"
    return [a["href"].rstrip("/") for a in Anchors(page).found] if page.exists() else []


def all_links(index_folder):
    return {k: v for name in projects(index_folder) for k, v in links(index_folder / name).items()}


def sha256_of(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def assert_whole(index_folder):
    """Every link on every page, listed by the root or not yet, leads to a whole file."""
    for name in projects(index_folder):
        assert (index_folder / name / "index.html").exists(), f"{name} is listed, with no page"
    for folder in [path for path in index_folder.glob("*") if path.is_dir()]:
        for link in links(folder).values():
            if link.sha256:  # else it is a project of a nested index
                assert sha256_of(link.path) == link.sha256, link.path
            if expected := link.attributes.get("data-core-metadata"):
                assert f"sha256={sha256_of(Path(f'{link.path}.metadata'))}" == expected
        for packed in folder.glob("index.*.gz"):
            assert gzip.decompress(packed.read_bytes())
        if (folder / "index.json").exists():
            for file in json.loads((folder / "index.json").read_text()).get("files", []):
                assert sha256_of(folder / unquote(file["url"])) == file["hashes"]["sha256"]


def fingerprint(folder, pattern="**/*"):
    """Differs as soon as a file is added, removed or written again."""
    stats = {path: path.stat() for path in folder.glob(pattern) if path.is_file()}
    return {path: (info.st_ino, info.st_mtime_ns, info.st_size) for path, info in stats.items()}
