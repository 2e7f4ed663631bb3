import gc

import pytest


@pytest.fixture(autouse=True)
def no_forced_collections(monkeypatch):
    """MMEngine collects garbage for every dataset, which takes half of a tiny run."""
    monkeypatch.setattr(gc, "collect", lambda: 0)
