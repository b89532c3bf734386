"""An HTTP proxy on loopback, for upstreams that nothing else can reach."""

import base64
import contextlib
import http.client
import select
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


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

    def do_GET(self):
        url = urlsplit(self.path)
        if port := self.route(url.netloc):
            headers = {k: v for k, v in self.headers.items() if not k.startswith("Proxy-")}
            with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
                connection.request("GET", url.path, headers=headers)
                reply = connection.getresponse()
                self.send_response_only(reply.status)
                for header in reply.getheaders():
                    self.send_header(*header)
                self.end_headers()
                self.wfile.write(reply.read())

    def do_CONNECT(self):
        if port := self.route(self.path):
            with socket.create_connection(("127.0.0.1", port)) as remote:
                self.send_response(200)
                self.end_headers()
                other = {self.connection: remote, remote: self.connection}
                while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                    other[ready].sendall(data)


class Proxy:
    def __init__(self, login=None):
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
