"""A company's HTTP proxy on loopback, for upstreams that nothing else can reach. It wants a login,
adds Via, and may be a shared cache as in RFC 9111."""

import base64
import contextlib
import http.client
import select
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

VIA = "1.1 proxy.example"


def basic(login):
    return f"Basic {base64.b64encode(login.encode()).decode()}"


def dead_port():
    """A socket that refuses connections for as long as it is open."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    return holder


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *args):
        pass

    def handle(self):
        with contextlib.suppress(OSError):  # the client hung up
            super().handle()

    def route(self, address):
        proxy = self.server.proxy
        if proxy.login and self.headers.get("Proxy-Authorization") != basic(proxy.login):
            self.send_error(407)
            return None
        return proxy.routes[address]

    def forward(self, port):
        headers = {k: v for k, v in self.headers.items() if not k.startswith("Proxy-")}
        target = urlsplit(self.path)._replace(scheme="", netloc="").geturl()
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            connection.request("GET", target, headers={**headers, "Via": VIA})
            reply = connection.getresponse()
            return reply.status, reply.getheaders(), reply.read()

    def do_GET(self):
        if not (port := self.route(urlsplit(self.path).netloc)):
            return
        cache = self.server.proxy.cache
        takes_copy = self.headers.get("Cache-Control") not in ("no-cache", "max-age=0")
        copy = cache.get(self.path) if cache and takes_copy else None
        status, headers, body = copy or self.forward(port)
        if cache is not None and status == 200:
            cache[self.path] = status, headers, body
        self.send_response_only(status)
        for header in [*headers, ("Via", VIA)]:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def do_CONNECT(self):
        if port := self.route(self.path):
            with socket.create_connection(("127.0.0.1", port)) as remote:
                self.send_response(200)
                self.end_headers()
                other = {self.connection: remote, remote: self.connection}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)


class Proxy:
    def __init__(self, login=None, caches=False):
        self.cache = {} if caches else None
        self.login, self.routes, self.holders = login, {}, []
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.proxy = self
        self.address = f"127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def hide(self, upstream):
        """An origin that leads to `upstream` through this proxy, and nowhere without it."""
        self.holders.append(dead_port())
        address = f"127.0.0.1:{self.holders[-1].getsockname()[1]}"
        self.routes[address] = upstream.server.server_port
        return f"{urlsplit(upstream.origin).scheme}://{address}"

    def close(self):
        self.server.shutdown()
        self.server.server_close()
        for holder in self.holders:
            holder.close()
