import os
import pickle
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
import torch
from mmengine.logging import HistoryBuffer
from mmengine.runner import CheckpointLoader

pytestmark = pytest.mark.skipif(torch.__version__ < (2, 6), reason="this torch needs no repair")


class Call:
    """Unpickles as `function(*arguments)`."""

    def __init__(self, function, *arguments):
        self.call = (function, arguments)

    def __reduce__(self):
        return self.call


def mmengine_contents():
    return {
        "sigmas": np.array([0.25, 0.5], np.float32),
        "colors": np.array([[1, 2, 3]], np.uint8),
        "best": np.float64(0.75),
        "losses": [HistoryBuffer([1.0, 3.0], [1, 1]), HistoryBuffer([5.0], [1])],
    }


@pytest.fixture
def served(tmp_path, monkeypatch):
    """The URL of `tmp_path` on a loopback server."""
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("numpy_core", [b"numpy.core", b"numpy._core"])
def test_checkpoints_of_numpy_1_and_2_load(tmp_path, numpy_core):
    torch.save(mmengine_contents(), tmp_path / "saved.pth")
    with (
        zipfile.ZipFile(tmp_path / "saved.pth") as saved,
        zipfile.ZipFile(tmp_path / "renamed.pth", "w") as renamed,
    ):
        for name in saved.namelist():
            content = saved.read(name).replace(b"numpy._core", b"numpy.core")
            renamed.writestr(name, content.replace(b"numpy.core", numpy_core))

    loaded = torch.load(tmp_path / "renamed.pth", weights_only=True)

    assert loaded["sigmas"].tolist() == [0.25, 0.5]
    assert loaded["colors"].tolist() == [[1, 2, 3]]
    assert loaded["best"] == 0.75
    assert [type(losses) for losses in loaded["losses"]] == [HistoryBuffer] * 2
    assert [losses.statistics("mean") for losses in loaded["losses"]] == [2, 5]


def test_plain_torch_loads_one_before_mmengine_is_imported(tmp_path, fresh_python):
    torch.save(mmengine_contents(), tmp_path / "saved.pth")
    printed = fresh_python("""
        import sys, mmposemask, torch
        assert "mmengine" not in sys.modules
        print(torch.load("saved.pth", weights_only=True)["losses"][0].mean())
    """)
    assert printed.strip() == "2.0"


def test_a_real_checkpoint_loads(real_data):
    loaded = torch.load(real_data / "checkpoints" / "vitpose-s-mini.pth", weights_only=True)
    assert loaded["meta"]["dataset_meta"]["sigmas"].shape == (17,)


@pytest.mark.parametrize(
    "arguments",
    [(HistoryBuffer, "__init__"), (HistoryBuffer.min, "__globals__"), (np.ndarray, "min")],
)
def test_getattr_reaches_nothing_but_the_statistics(tmp_path, arguments):
    torch.save(Call(getattr, *arguments), tmp_path / "prying.pth")
    with pytest.raises(pickle.UnpicklingError, match="may not read the attribute"):
        torch.load(tmp_path / "prying.pth", weights_only=True)


@pytest.mark.parametrize("from_url", [False, True])
def test_mmengine_loads_data_and_refuses_code(tmp_path, served, from_url):
    source = served if from_url else tmp_path
    torch.save(mmengine_contents(), tmp_path / "data.pth")
    torch.save(Call(os.makedirs, str(tmp_path / "ran")), tmp_path / "code.pth")

    assert CheckpointLoader.load_checkpoint(f"{source}/data.pth")["best"] == 0.75
    with pytest.raises(pickle.UnpicklingError):
        CheckpointLoader.load_checkpoint(f"{source}/code.pth")
    assert not (tmp_path / "ran").exists()
