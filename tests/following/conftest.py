import pytest

from webhook_receiver import use_no_proxy


@pytest.fixture(autouse=True)
def _stay_on_loopback(monkeypatch):
    use_no_proxy(monkeypatch)
