"""A private certificate authority, and certificates from it for loopback and a client."""

import ssl
import subprocess


class Authority:
    def __init__(self, folder, address="127.0.0.1"):
        folder.mkdir(parents=True, exist_ok=True)
        self.bundle, self.certificate = folder / "ca.pem", folder / "server.pem"
        self.key = folder / "server.key"
        self.client, self.client_key = folder / "client.pem", folder / "client.key"
        new = "openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
        for options in (
            "-subj /CN=authority -keyout ca.key -out ca.pem",
            "-subj /CN=server -keyout server.key -out server.pem -CA ca.pem -CAkey ca.key"
            f" -addext subjectAltName=IP:{address} -addext basicConstraints=CA:FALSE",
            "-subj /CN=client -keyout client.key -out client.pem -CA ca.pem -CAkey ca.key"
            " -addext basicConstraints=CA:FALSE",
        ):
            subprocess.run(f"{new} {options}".split(), cwd=folder, check=True, capture_output=True)

    def server_context(self, wants_client=False):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.certificate, self.key)
        if wants_client:
            context.verify_mode = ssl.CERT_REQUIRED
            context.load_verify_locations(self.bundle)
        return context
