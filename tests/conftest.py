import pytest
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
