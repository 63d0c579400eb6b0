import pytest

from gateway_messages import LiveGateway


@pytest.fixture
def gateway(tmp_path):
    with LiveGateway(tmp_path / "gateway") as live:
        yield live
