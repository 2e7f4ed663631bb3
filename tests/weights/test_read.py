import argparse
import hashlib
import os
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
import torch
from mmengine.logging import HistoryBuffer

from mmposemask.compat import checkpoints
from mmposemask.errors import InputError
from mmposemask.weights import build_model, read_checkpoint
from mmposemask.weights.config_text import parse_config_text
from mmposemask.weights.fetch import fetch
from mmposemask.weights.sources import read_model

WEIGHTS = {"layer.weight": torch.ones(2)}


class MakesFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.fixture(params=["this torch", "as before 2.6"])
def any_torch(request, monkeypatch):
    if request.param != "this torch":
        monkeypatch.setattr(checkpoints, "_loads_weights_only", lambda torch: False)


@pytest.mark.parametrize("as_zip", [True, False])
def test_what_mmengine_saves_loads(tmp_path, any_torch, as_zip):
    arrays = {"sigmas": np.float32([1, 2]), "colours": np.zeros(0, np.uint8)}
    contents = {
        "state_dict": WEIGHTS,
        "meta": {"dataset_meta": arrays},
        "log": HistoryBuffer([1], [1]),
    }
    torch.save(contents, tmp_path / "a.pth", _use_new_zipfile_serialization=as_zip)
    checkpoint = read_checkpoint(tmp_path / "a.pth")
    torch.testing.assert_close(checkpoint.tensors, WEIGHTS)
    np.testing.assert_equal(checkpoint.dataset_meta, arrays)


def test_a_checkpoint_cannot_run_code(tmp_path, any_torch):
    torch.save({"state_dict": WEIGHTS, "meta": MakesFolder(tmp_path / "ran")}, tmp_path / "a.pth")
    with pytest.raises(InputError, match=r"a\.pth.*mkdir"):
        read_checkpoint(tmp_path / "a.pth")
    assert not (tmp_path / "ran").exists()


def test_the_config_inside_is_read_as_data(tmp_path):
    text = f"import os\nx = os.mkdir({str(tmp_path / 'ran')!r})\nmodel = dict(a=(1, -2.5), b=None)"
    torch.save({"state_dict": WEIGHTS, "meta": {"cfg": text}}, tmp_path / "a.pth")
    assert read_checkpoint(tmp_path / "a.pth").config == {"model": {"a": (1, -2.5), "b": None}}
    assert not (tmp_path / "ran").exists()


def test_config_text_reads_as_mmengine_wrote_it(shipped):
    config = shipped("sidecar_vit-l_classpose-384x288", {"numbered": {0: "nose"}})
    assert parse_config_text(config.pretty_text) == config.to_dict()


@pytest.mark.parametrize("kind", ["os.mkdir", "mmpose.os.mkdir", "mmengine.mkdir_or_exist"])
def test_only_registered_types_are_built(tmp_path, kind):
    argument = "dir_name" if "exist" in kind else "path"
    backbone = {"type": kind, argument: str(tmp_path / "ran")}
    with pytest.raises(InputError, match="regist"):
        build_model(dict(type="TopdownPoseEstimator", backbone=backbone), "mmpose", "a.pth")
    assert not (tmp_path / "ran").exists()


def test_a_registered_part_gets_no_expression_to_evaluate(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    coder = dict(type="CameraMotionCompensation", warp_mode=code)
    with pytest.raises(InputError, match="not a registered part"):
        build_model(dict(type="BBoxHead", bbox_coder=coder), "mmdet", "a.pth")
    assert not (tmp_path / "ran").exists()


def test_a_metainfo_file_in_the_config_is_not_run(tmp_path):
    (tmp_path / "meta.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    model = dict(type="TopdownPoseEstimator", backbone=dict(type="ResNet", depth=18))
    model["head"] = dict(type="HeatmapHead", in_channels=512, out_channels=1)
    build_model(model | dict(metainfo=dict(from_file=str(tmp_path / "meta.py"))), "mmpose", "a.pth")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("contents", [[1], {"state_dict": 3}, {"epoch": 3}, argparse.Namespace()])
def test_a_file_without_weights(tmp_path, contents):
    torch.save(contents, tmp_path / "a.pth")
    with pytest.raises(InputError, match=r"a\.pth"):
        read_checkpoint(tmp_path / "a.pth")


@pytest.mark.parametrize("kept", [0, 200])
def test_a_file_cut_short(tmp_path, kept):
    torch.save(WEIGHTS, tmp_path / "a.pth")
    os.truncate(tmp_path / "a.pth", kept)
    with pytest.raises(InputError, match="cut short"):
        read_checkpoint(tmp_path / "a.pth")


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serve `WEIGHTS` on loopback under a name with `{}` for its hash; gives the URL and file."""
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def publish_as(name):
        torch.save(WEIGHTS, path := tmp_path / "weights")
        digest = hashlib.sha256(path.read_bytes()).hexdigest()[:8]
        path = path.rename(tmp_path / name.format(digest))
        return f"http://127.0.0.1:{server.server_port}/{path.name}", path

    yield publish_as
    server.shutdown()
    server.server_close()


NAMES = ["pose_coco-256x192-{}_20230314.pth", "cascade_3x_coco_20220510_201004-{}.pth"]


@pytest.mark.parametrize("name", [*NAMES, "no_hash_20230913.pth"])
def test_a_download_happens_once(publish, name):
    url, served = publish(name)
    torch.testing.assert_close(read_checkpoint(url).tensors, WEIGHTS)
    served.unlink()
    torch.testing.assert_close(read_checkpoint(url).tensors, WEIGHTS)


@pytest.mark.parametrize("name", NAMES)
def test_a_download_is_checked_against_the_hash_in_its_name(publish, tmp_path, name):
    url, served = publish(name)
    torch.save({"layer.weight": torch.zeros(2)}, served)
    with pytest.raises(InputError, match="hash"):
        read_checkpoint(url)
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_failed_download_names_the_address(publish):
    url, served = publish("gone.pth")
    served.unlink()
    with pytest.raises(InputError, match=f"{url}.*404"):
        read_checkpoint(url)


@pytest.mark.parametrize(
    ("repository", "cached", "downloads"),
    [
        ("maker/vit", ["config.json", "model.safetensors"], True),
        ("maker/vit", ["config.json", "preprocessor_config.json"], True),
        ("maker/vit", ["config.json", "model.safetensors", "preprocessor_config.json"], False),
        ("timm/resnet", ["config.json", "model.safetensors"], False),
    ],
)
def test_the_hub_is_asked_only_for_a_model_that_is_cached_in_part(
    tmp_path, monkeypatch, repository, cached, downloads
):
    folder = tmp_path / f"models--{repository.replace('/', '--')}"
    snapshot = folder / "snapshots" / ("a" * 40)
    snapshot.mkdir(parents=True)
    (folder / "refs").mkdir()
    (folder / "refs" / "main").write_text(snapshot.name)
    for name in cached:
        (snapshot / name).touch()
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: "downloaded")
    assert fetch(f"hf:{repository}").name == ("downloaded" if downloads else snapshot.name)


def test_an_empty_config_does_not_pass_for_none(tmp_path, narrow_vitpose):
    (tmp_path / "empty.py").touch()
    with pytest.raises(InputError, match="describes no model"):
        read_model("mmpose", narrow_vitpose[0], tmp_path / "empty.py", "--pose")
