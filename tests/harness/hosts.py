"""Upstreams that behave as some well-known kinds of host do."""

import hashlib
import hmac
import html
import itertools
from urllib.parse import parse_qs, quote, unquote_plus, urlsplit

from .upstream import Handler, Upstream, link

XML = {"Content-Type": "application/xml"}


def s3_error(code, message):
    text = f"<?xml version='1.0'?>\n<Error><Code>{code}</Code><Message>{message}</Message></Error>"
    return text.encode()


def anchor(href, dist, hashed=True):
    """As PyTorch writes it: the metadata's hash under both names, and no size or time."""
    metadata = f"sha256={hashlib.sha256(dist.metadata).hexdigest()}"
    fragment = f"#sha256={dist.sha256}" if hashed else ""
    return (
        f'<a href="{html.escape(href)}{fragment}" data-dist-info-metadata="{metadata}"'
        f' data-core-metadata="{metadata}">{dist.filename}</a><br/>\n'
    )


def html_page(title, anchors):
    return f"<!DOCTYPE html>\n<html><body>\n<h1>{title}</h1>\n{''.join(anchors)}</body></html>\n"


class BucketHandler(Handler):
    def normal_reply(self):
        bucket = self.server.upstream
        key = unquote_plus(urlsplit(self.path).path).lstrip("/")
        if dist := bucket.objects.get(key):
            return self.file_reply(dist)
        if dist := bucket.objects.get(key.removesuffix(".metadata")):
            return 200, dist.metadata, {}
        if page := bucket.page(key):
            body = page.encode()
            headers = {"Content-Type": "text/html", "ETag": f'"{hashlib.md5(body).hexdigest()}"'}
            known = self.headers.get("If-None-Match") == headers["ETag"]
            return (304, b"", headers) if known else (200, body, headers)
        return 403, s3_error("AccessDenied", "Access Denied"), XML


class Bucket(Upstream):
    """PyTorch's: static HTML in S3. Nobody may list it, so a missing key is 403. A bare "+" in a
    path is a space. Nightlies have no hash. `whl/FOLDER/PROJECT/` is a project's page, and
    `whl/all.html` is one page of every link."""

    handler = BucketHandler

    def __init__(self):
        super().__init__()
        self.objects = {}
        self.escapes_plus = True

    def upload(self, folder, dist):
        self.objects[f"whl/{folder}/{dist.filename}"] = dist
        return dist

    def index_url(self, folder):
        return f"{self.origin}/whl/{folder}/"

    def page(self, key):
        anchors = [
            anchor(f"/{quote(path) if self.escapes_plus else path}", dist, "nightly" not in path)
            for path, dist in self.objects.items()
            if key in ("whl/all.html", f"{path.rpartition('/')[0]}/{dist.project}/")
        ]
        return anchors and html_page("Links", anchors)


class SigningHandler(Handler):
    def normal_reply(self):
        store = self.server.upstream
        now = next(store.clock)
        if not self.record.path.startswith("/files/"):
            store.expires = now + store.lifetime
            status, body, headers = super().normal_reply()
            if store.has_steady_etag and status == 200:
                known = self.headers.get("If-None-Match") == '"steady"'
                return (304, b"", {}) if known else (200, body, {**headers, "ETag": '"steady"'})
            return status, body, headers
        query = {k: v[0] for k, v in parse_qs(urlsplit(self.path).query).items()}
        expires = int(query.get("X-Amz-Expires", 0))
        if query.get("X-Amz-Signature") != store.sign(self.record.path.split("/")[-1], expires):
            return 403, s3_error("SignatureDoesNotMatch", "Check your key"), XML
        if now > expires:
            return store.expired_status, s3_error("AccessDenied", "Request has expired"), XML
        return super().normal_reply()


class SigningStore(Upstream):
    """Lists presigned links, as an index in front of a private bucket does. A signature covers one
    key, so not its `.metadata`. The clock counts requests, and a link lasts `lifetime` of them."""

    handler = SigningHandler
    MARK = "s1gn4ture"

    def __init__(self, lifetime=1000):
        super().__init__()
        self.clock, self.lifetime, self.expires = itertools.count(), lifetime, 0
        self.expired_status, self.has_steady_etag = 403, False

    def sign(self, filename, expires):
        return self.MARK + hmac.new(b"key", f"{filename} {expires}".encode(), "sha256").hexdigest()

    def link(self, dist):
        expires = self.expires
        signature = self.sign(dist.filename, expires)
        return f"{link(dist)}?X-Amz-Expires={expires}&X-Amz-Signature={signature}"
