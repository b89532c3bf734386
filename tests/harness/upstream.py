"""A scriptable upstream on loopback. By default it behaves like a modern index."""

import contextlib
import gzip
import hashlib
import html
import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, unquote, urlsplit

from .wheels import wheel

JSON_TYPE = "application/vnd.pypi.simple.v1+json"


@dataclass
class Request:
    method: str
    path: str
    headers: object
    status: int = 0
    sent: int = 0


@dataclass
class Fault:
    pattern: str
    action: object
    times: float


def link(dist):
    return f"../../files/{quote(dist.filename)}"


def hashes_of(dist):
    return {"sha256": dist.sha256} if dist.hashes is None else dist.hashes


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def handle(self):
        with contextlib.suppress(OSError):  # the client hung up
            super().handle()

    def do_GET(self):
        upstream = self.server.upstream
        self.record = Request(self.command, unquote(urlsplit(self.path).path), self.headers)
        upstream.requests.append(self.record)
        (upstream.take_fault(self.record.path) or type(self).answer)(self)

    do_HEAD = do_GET

    def answer(self):
        self.reply(*self.normal_reply())

    def normal_reply(self):
        """The status, body and headers that a healthy upstream would send."""
        upstream = self.server.upstream
        if match := re.fullmatch(r"/simple/([^/]+)/", self.record.path):
            return self.page_reply(match[1])
        filename = self.record.path.removeprefix("/files/")
        dist = upstream.dists.get(filename.removesuffix(".metadata"))
        if dist and dist.filename == filename:
            return self.file_reply(dist)
        if dist and upstream.metadata and dist.metadata is not None:
            return 200, dist.metadata, {}
        return 404, b"", {}

    def page_reply(self, project):
        upstream = self.server.upstream
        dists = [dist for dist in list(upstream.dists.values()) if dist.project == project]
        if not dists:
            return 404, b"", {}
        if upstream.json and JSON_TYPE in self.headers.get("Accept", ""):
            body, kind = upstream.json_page(project, dists), JSON_TYPE
        else:
            body, kind = upstream.html_page(dists), "text/html"
        headers = {"Content-Type": kind, "ETag": f'"{hashlib.sha256(body).hexdigest()[:16]}"'}
        if self.headers.get("If-None-Match") == headers["ETag"]:
            return 304, b"", headers
        if "gzip" in self.headers.get("Accept-Encoding", ""):
            return 200, gzip.compress(body), {**headers, "Content-Encoding": "gzip"}
        return 200, body, headers

    def file_reply(self, dist):
        data, etag = dist.data, f'"{dist.sha256[:16]}"'
        if not self.server.upstream.ranges:
            return 200, data, {"ETag": etag}
        headers = {"ETag": etag, "Accept-Ranges": "bytes"}
        wanted = re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers.get("Range", ""))
        if not wanted or self.headers.get("If-Range", etag) != etag:
            return 200, data, headers
        if not wanted[1]:
            return 501, b"", {}  # as real file hosts have answered a suffix range
        first, last = int(wanted[1]), min(int(wanted[2] or len(data)), len(data) - 1)
        if first > last:
            return 416, b"", {"Content-Range": f"bytes */{len(data)}"}
        headers["Content-Range"] = f"bytes {first}-{last}/{len(data)}"
        return 206, data[first : last + 1], headers

    def reply(self, status, body=b"", headers=None, share=1.0):
        """Promises the whole body, and sends `share` of it."""
        self.record.status = status
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            part = body[: int(len(body) * share)]
            self.record.sent += len(part)
            self.wfile.write(part)
        self.close_connection |= share < 1


def status(code, headers=None, body=b""):
    return lambda handler: handler.reply(code, body, headers)


def cut(share):
    return lambda handler: handler.reply(*handler.normal_reply(), share=share)


def stall(share):
    def action(handler):
        cut(share)(handler)
        handler.server.upstream.stalled.set()
        handler.server.upstream.closing.wait(60)

    return action


class Server(ThreadingHTTPServer):
    request_queue_size = 128


class Upstream:
    handler = Handler

    def __init__(self, tls=None):
        """`tls` is a server-side ssl.SSLContext."""
        self.dists = {}
        self.requests = []
        self.faults = []
        self.json = self.metadata = self.ranges = True
        self.stalled, self.closing = threading.Event(), threading.Event()
        self.lock = threading.Lock()
        self.server = Server(("127.0.0.1", 0), self.handler)
        self.server.upstream = self
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"
        self.url = f"{self.origin}/simple/"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        if not self.closing.is_set():
            self.closing.set()
            self.server.shutdown()
            self.server.server_close()

    def put(self, dist):
        self.dists[dist.filename] = dist
        return dist

    def add(self, *args, **options):
        """Takes the arguments of wheel()."""
        return self.put(wheel(*args, **options))

    def fail(self, pattern, action, times=float("inf")):
        """Answers paths that match with action(handler), such as status(503) or cut(0.6)."""
        self.faults.append(Fault(pattern, action, times))

    def take_fault(self, path):
        with self.lock:
            for fault in self.faults:
                if fault.times > 0 and re.search(fault.pattern, path):
                    fault.times -= 1
                    return fault.action
        return None

    def asked(self, pattern):
        return [request for request in self.requests if re.search(pattern, request.path)]

    def link(self, dist):
        return link(dist)

    def metadata_hash(self, dist):
        if self.metadata and dist.metadata is not None:
            return hashlib.sha256(dist.metadata).hexdigest()
        return None

    def json_page(self, project, dists):
        files = [
            {
                "filename": dist.filename,
                "url": self.link(dist),
                "hashes": hashes_of(dist),
                "size": len(dist.data) if dist.size is None else dist.size,
                "requires-python": dist.requires_python,
                "upload-time": dist.upload_time,
                "yanked": False if dist.yanked is None else dist.yanked or True,
                "core-metadata": {"sha256": sha} if (sha := self.metadata_hash(dist)) else False,
            }
            for dist in dists
        ]
        versions = sorted({dist.version for dist in dists})
        page = {"meta": {"api-version": "1.1"}, "name": project, "versions": versions}
        return json.dumps({**page, "files": files}).encode()

    def html_page(self, dists):
        links = []
        for dist in dists:
            fragment = "".join(f"#{k}={v}" for k, v in list(hashes_of(dist).items())[:1])
            sha = self.metadata_hash(dist)
            attributes = {
                "href": self.link(dist) + fragment,
                "data-requires-python": dist.requires_python,
                "data-yanked": dist.yanked,
                "data-core-metadata": sha and f"sha256={sha}",
            }
            given = [f'{k}="{html.escape(v)}"' for k, v in attributes.items() if v is not None]
            links.append(f"<a {' '.join(given)}>{html.escape(dist.filename)}</a><br>\n")
        return f"<!DOCTYPE html>\n<html><body>\n{''.join(links)}</body></html>\n".encode()
