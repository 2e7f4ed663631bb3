import socket

import pytest


@pytest.fixture
def offline(monkeypatch):
    """Fail on any use of the network, even one that a library would catch and shrug off."""

    def refuse(*arguments, **options):
        pytest.fail(f"the network was used: {arguments}")

    monkeypatch.setattr(socket.socket, "connect", refuse)
    monkeypatch.setattr(socket, "getaddrinfo", refuse)
