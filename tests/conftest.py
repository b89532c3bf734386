import contextlib

import pytest
from harness.browser import start_chromium
from harness.mirror import Mirror
from harness.upstream import Upstream


@pytest.fixture
def upstream():
    server = Upstream()
    yield server
    server.close()


@pytest.fixture
def mirror(tmp_path, upstream):
    return Mirror(tmp_path / "mirror", upstream.url)


@pytest.fixture
def keep():
    """Closes each server that it is given when the test ends."""
    with contextlib.ExitStack() as stack:
        yield lambda server: stack.enter_context(contextlib.closing(server))


@pytest.fixture(scope="module")
def chromium():
    with start_chromium() as session:
        yield session
