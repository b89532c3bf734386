"""What pip installs from, pinwheel mirrors; what pip refuses, pinwheel does not publish. Each seed
combines quirks that pip's and uv's sources allow for. PINWHEEL_SEEDS asks for more seeds."""

import contextlib
import gzip
import hashlib
import html
import io
import json
import os
import random
import zipfile
import zlib
from urllib.parse import quote, unquote, unquote_plus, urlsplit

import pytest
from harness.clients import pip_install, uv_install
from harness.proxy import basic
from harness.replies import send_unmeasured
from harness.upstream import JSON_TYPE, Handler, Upstream
from harness.wheels import wheel

SEEDS = range(int(os.environ.get("PINWHEEL_SEEDS", "10")))

# The first value of each is the ordinary one.
QUIRKS = {
    "format": ["html", "json", "json-sparse", "json-nulls", "upper-case", "no-frame", "latin-1",
               "utf-16", "entities", "xhtml"],
    "link": ["relative", "rooted", "absolute", "no-scheme", "base", "bare-plus", "query", "space",
             "wrapped", "login"],
    "hash": ["sha256", "none", "md5", "sha512", "second-field", "unknown"],
    "metadata": ["none", "hashed", "true", "old-name"],
    "redirect": ["none", 301, 302, 303, 307, 308, "cookie"],
    "encoding": ["none", "gzip", "deflate", "aws-chunked", "identity"],
    "ranges": ["served", "ignored", 403, 405, 416],
    "length": ["stated", "unstated"],
    "missing": [404, 403, 410],
    "login": ["none", "ann:p%40ss", "token"],
    "layout": ["index", "page", "listing"],
    "wheel": ["good", "minor-version"],
}  # fmt: skip
# What makes a wheel uninstallable: the member to replace or, with None, to drop.
DEFECTS = {
    "major-version": ("WHEEL", "Wheel-Version: 2.0\nRoot-Is-Purelib: true\n"),
    "no-version": ("WHEEL", "Root-Is-Purelib: true\n"),
    "odd-version": ("WHEEL", "Wheel-Version: one\nRoot-Is-Purelib: true\n"),
    "no-record": ("RECORD", None),
    "escapes": ("../../outside.py", ""),
    "absolute": ("/outside.py", ""),
    "unknown-scheme": ("my_app-1.0+cu130.data/elsewhere/x", ""),
}
EDITS = {**DEFECTS, "minor-version": ("WHEEL", "Wheel-Version:  1.9 \r\nRoot-Is-Purelib: true\r\n")}


def edited(dist, member, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(dist.data)) as old, zipfile.ZipFile(buffer, "w") as new:
        members = {name: old.read(name) for name in old.namelist()}
        members[next((name for name in members if name.endswith(member)), member)] = content
        for name, data in members.items():
            if data is not None:
                new.writestr(name, data)
    dist.data = buffer.getvalue()
    return dist


class QuirkyHandler(Handler):
    def answer(self):
        host, path = self.server.upstream, urlsplit(self.path).path
        quirks = host.quirks
        is_file = "/files/" in path
        login = "own:link" if is_file and quirks["link"] == "login" else quirks["login"]
        wanted = basic(unquote(login) + ("" if ":" in login else ":"))
        if login != "none" and self.headers["Authorization"] != wanted:
            return self.reply(401, headers={"WWW-Authenticate": "Basic"})
        if quirks["redirect"] == "cookie" and not self.headers["Cookie"]:
            return self.reply(302, headers={"Location": self.path, "Set-Cookie": "a=1; Path=/"})
        if isinstance(quirks["redirect"], int) and not path.startswith("/moved/"):
            return self.reply(quirks["redirect"], headers={"Location": f"/moved{self.path}"})
        status, body, headers = self.file(path) if is_file else self.page(path)
        if quirks["length"] == "unstated":
            return send_unmeasured(self, status, headers, [body])
        return self.reply(status, body, headers)

    def missing(self):
        """With a login, a 403 is a refusal for uv and for us."""
        quirks = self.server.upstream.quirks
        return quirks["missing"] if quirks["login"] == "none" else 404, b"", {}

    def file(self, path):
        host = self.server.upstream
        name = unquote_plus(path).rpartition("/")[2]
        dist = host.dists.get(name.removesuffix(".metadata"))
        if not dist:
            return self.missing()
        if name != dist.filename or self.path.endswith(".metadata"):  # pip puts it after a query
            return 200, dist.metadata, {}
        if self.headers["Range"] and isinstance(host.quirks["ranges"], int):
            return host.quirks["ranges"], b"", {}
        return self.file_reply(dist)

    def page(self, path):
        host = self.server.upstream
        name = path.removeprefix("/moved").removeprefix("/a/b/").rstrip("/")
        whole = {"index": None, "page": "all.html", "listing": ""}[host.quirks["layout"]]
        dists = [d for d in host.dists.values() if name == (d.project if whole is None else whole)]
        if not dists:
            return self.missing()
        body, kind = host.render(dists)
        encoding = host.quirks["encoding"]
        if encoding == "gzip":
            body = gzip.compress(body)
        elif encoding == "deflate":
            body = zlib.compress(body)
        return (
            200,
            body,
            {"Content-Type": kind} | ({} if encoding == "none" else {"Content-Encoding": encoding}),
        )


class QuirkyHost(Upstream):
    handler = QuirkyHandler

    def __init__(self, quirks):
        super().__init__()
        self.quirks, self.ranges = quirks, quirks["ranges"] != "ignored"
        login = "" if quirks["login"] == "none" else f"{quirks['login']}@"
        page = "all.html" if quirks["layout"] == "page" else ""
        self.url = f"{self.origin.replace('//', f'//{login}')}/a/b/{page}"

    def link(self, dist):
        name = quote(dist.filename)
        return {
            "relative": f"../../files/{name}",
            "rooted": f"/files/{name}",
            "absolute": f"{self.origin}/files/{name}",
            "no-scheme": f"{self.origin.removeprefix('http:')}/files/{name}",
            "base": f"/files/{name}" if "json" in self.quirks["format"] else name,
            "bare-plus": f"/files/{dist.filename}",
            "query": f"/files/{name}?a=1&b=%2F+",
            "space": f"/files/café 100%/{name}",
            "wrapped": f"/files/\n{name}",
            "login": f"{self.origin.replace('//', '//own:link@')}/files/{name}",
        }[self.quirks["link"]]

    def hashes(self, dist):
        kind = {"second-field": "sha256", "unknown": "crc32"}.get(self.quirks["hash"])
        kind = kind or self.quirks["hash"]
        if kind == "none" or (kind == "crc32" and "json" in self.quirks["format"]):
            return {}  # in JSON, pip fails on an algorithm that it does not know
        if kind == "crc32":
            return {kind: "0badf00d"}
        return {kind: hashlib.new(kind, dist.data).hexdigest()}

    def entry(self, dist):
        style, offer = self.quirks["format"], self.quirks["metadata"]
        entry = {"url": self.link(dist), "hashes": self.hashes(dist)}
        if style != "json-sparse":
            entry |= {"filename": dist.filename, "size": len(dist.data)}
        if style == "json-nulls":
            entry |= dict.fromkeys(["core-metadata", "requires-python", "yanked", "upload-time"])
            entry["size"] = 0
        if offer != "none":
            hashed = {"sha256": hashlib.sha256(dist.metadata).hexdigest()}
            key = "dist-info-metadata" if offer == "old-name" else "core-metadata"
            entry[key] = True if offer == "true" else hashed
        return entry

    def anchor(self, dist):
        offer = self.quirks["metadata"]
        parts = ["a=b"] if self.quirks["hash"] == "second-field" else []
        fragment = "&".join(parts + [f"{k}={v}" for k, v in self.hashes(dist).items()])
        href = html.escape(f"{self.link(dist)}#{fragment}")
        if self.quirks["format"] == "entities":
            href = href.replace("_", "&lowbar;").replace("/", "&sol;").replace("+", "&#43;")
        key = "dist-info-metadata" if offer == "old-name" else "core-metadata"
        value = "true" if offer == "true" else f"sha256={hashlib.sha256(dist.metadata).hexdigest()}"
        more = "" if offer == "none" else f' data-{key}="{value}"'
        if self.quirks["format"] == "upper-case":
            return f"<LI><A{more} HREF = '{href}'>download"
        return f'<a href="{href}"{more}>{dist.filename}</a><br/>'

    def render(self, dists):
        style = self.quirks["format"]
        if "json" in style:
            return json.dumps({"files": [self.entry(dist) for dist in dists]}).encode(), JSON_TYPE
        text = f'<base href="{self.origin}/files/">' if self.quirks["link"] == "base" else ""
        text += '<a name="top"></a><a href="../">up</a>' + "".join(map(self.anchor, dists))
        if style != "no-frame":
            text = f"<html><body>{text}</body></html>"
        if style == "xhtml":
            text = f'<?xml version="1.0" encoding="UTF-8"?>\n{text}'
        charset = style if style in ("latin-1", "utf-16") else "utf-8"
        return text.encode(charset), f"Text/HTML; charset={charset}"


def judge(mirror, quirks):
    """What pip installs from such a host, or None; and what pinwheel then publishes."""
    quirks = {name: values[0] for name, values in QUIRKS.items()} | quirks
    with contextlib.closing(QuirkyHost(quirks)) as host:
        app = host.put(wheel("my-app", "1.0+cu130", ["lib"], payload=100_000))
        if quirks["wheel"] != "good":
            edited(app, *EDITS[quirks["wheel"]])
        host.add("lib", "1.0")
        host.add("lib", "2.0")
        flat = [] if quirks["layout"] == "index" else ["--no-index", "--find-links", host.url]
        installed = pip_install(host.url, *flat, "--no-input", "my-app", check=False)
        mirror.settings["upstream"] = host.url
        mirror.pin("my-app")
        done = mirror.sync(code=None)
    return installed, mirror.releases(), f"{quirks}\n{done.stderr}"


def draw(name, seed):
    """Each run of seeds takes every value once, in an order of its own."""
    values = QUIRKS[name]
    run, position = divmod(seed, len(values))
    return random.Random(f"{name} {run}").sample(values, len(values))[position]


@pytest.mark.parametrize("seed", SEEDS)
def test_quirks_in_combination(mirror, seed):
    installed, published, said = judge(mirror, {name: draw(name, seed) for name in QUIRKS})
    assert published == installed == {"my-app==1.0+cu130", "lib==2.0"}, said
    assert uv_install(mirror.url(), "my-app") == installed


@pytest.mark.parametrize("defect", DEFECTS)
def test_a_wheel_that_pip_refuses_is_ruled_out(mirror, defect):
    installed, published, said = judge(mirror, {"wheel": defect})
    assert (installed, published) == (None, set()), said
    assert "that file is left out" in said
