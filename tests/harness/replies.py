"""More ways for an upstream to answer, for Upstream.fail(), and ways to watch what follows."""

import itertools
import time

WHEELS = r"\.whl$"
MB = 1_000_000


def redirect(origin):
    return lambda handler: handler.reply(302, headers={"Location": origin + handler.path})


def hang_up(handler):
    handler.close_connection = True


def silence(handler):
    handler.server.upstream.closing.wait(60)


def send_unmeasured(handler, status, headers, blocks):
    """With no Content-Length: only the end of the connection ends the body."""
    handler.close_connection = True
    handler.send_response(status)
    for header in headers.items():
        handler.send_header(*header)
    handler.end_headers()
    for block in blocks:
        handler.wfile.write(block)
        handler.record.sent += len(block)


def unmeasured(share=1.0):
    def action(handler):
        status, body, headers = handler.normal_reply()
        send_unmeasured(handler, status, headers, [body[: int(len(body) * share)]])

    return action


def endless(status=200):
    return lambda handler: send_unmeasured(handler, status, {}, itertools.repeat(bytes(65536)))


def paced(block, pause):
    """Sends `block` bytes at a time."""

    def action(handler):
        status, body, headers = handler.normal_reply()
        handler.reply(status, body, headers, share=0)
        for start in range(0, len(body), block):
            handler.wfile.write(body[start : start + block])
            handler.record.sent += len(body[start : start + block])
            time.sleep(pause)

    return action


def sent(upstream, pattern=WHEELS):
    return sum(request.sent for request in upstream.asked(pattern))


def ranges(upstream):
    return [request.headers.get("Range") for request in upstream.asked(WHEELS)]


def staged(mirror):
    return sorted((mirror.state / "partial").glob("*"))


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    raise TimeoutError
