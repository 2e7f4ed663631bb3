import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine.registry import DefaultScope
from mmpose.apis import inference_topdown, init_model

from mmposemask import PosePipeline
from mmposemask.cli.main import main
from mmposemask.compat import require_stack
from mmposemask.errors import InputError
from mmposemask.inference.deploy import conversion
from mmposemask.inference.export import export
from mmposemask.inference.pose_model import load_pose_model
from mmposemask.labels import ImageEntry, Labels, read_labels, write_labels
from mmposemask.media import write_image

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

HRNET = "topdown_heatmap/coco/td-hm_hrnet-w32_{}8xb64-210e_coco-256x192.py"
NARROW = {"model.head.in_channels": 4, "model.backbone.extra.stage1.num_blocks": (1,)} | {
    f"model.backbone.extra.stage{branches}.{key}": value
    for branches in (2, 3, 4)
    for key, value in dict(
        num_modules=1, num_blocks=(1,) * branches, num_channels=(4, 6, 8, 10)[:branches]
    ).items()
}
RESNET = {"model.backbone.depth": 18, "model.head.in_channels": 512}
KINDS = {
    "hrnet with attention, dark": (
        HRNET.format("dark-"),
        NARROW | {"model.backbone.type": "mmposemask.HRNetPSA"},
    ),
    "resnet, msra, 14 joints": (
        "topdown_heatmap/crowdpose/td-hm_res50_8xb64-210e_crowdpose-256x192.py",
        RESNET | {"model.head.deconv_out_channels": (8, 8, 8)},
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_file_alone_gives_stocks_keypoints(
    stock_model, room, tmp_path, kind, assert_matches_stock
):
    checkpoint, config = stock_model(*KINDS[kind])
    config.dump(tmp_path / "config.py")
    options = ["--pose", checkpoint, "--pose-config", str(tmp_path / "config.py")]
    assert main(["export", *options, "--out", str(tmp_path / "a.onnx")]) == 0
    with DefaultScope.overwrite_default_scope("mmpose"):
        samples = inference_topdown(init_model(config, checkpoint, "cpu"), *room)
    assert_matches_stock(
        PosePipeline(tmp_path / "a.onnx", precision="fp32")(*room),
        np.concatenate([sample.pred_instances.keypoints for sample in samples]),
        np.concatenate([sample.pred_instances.keypoint_scores for sample in samples]),
    )


def test_sidecar_keeps_its_cnn(shipped, build, save, room, tmp_path, assert_matches_stock):
    config = shipped("sidecar_tiny", {"model.backbone.init_cfg": None})
    model = build(config)
    torch.nn.init.normal_(model.head.sidecar_projection.weight, std=0.1)
    checkpoint = save(model, config, tmp_path / "a.pth")
    export(tmp_path / "a.onnx", {"pose": checkpoint, "flip_test": False})
    expected = PosePipeline(checkpoint, precision="fp32", flip_test=False)(*room)
    found = PosePipeline(tmp_path / "a.onnx", precision="fp32")(*room)
    assert_matches_stock(found, expected.keypoints, expected.keypoint_scores)


@pytest.mark.parametrize("flip_test", [None, False])
def test_udp_and_the_flip_test_can_be_turned_off(
    exported, narrow_vitpose, room, flip_test, assert_matches_stock
):
    expected, found = (
        PosePipeline(pose, precision="fp32", flip_test=flip_test)(*room)
        for pose in (narrow_vitpose[0], exported)
    )
    assert_matches_stock(found, expected.keypoints, expected.keypoint_scores)


def test_another_runtime_takes_any_batch(exported):
    require_stack(["onnxruntime"])
    import onnxruntime

    session = onnxruntime.InferenceSession(exported)
    crops = np.random.default_rng(0).integers(0, 256, (5, 256, 192, 3), np.uint8)
    [five], [one] = (session.run(["heatmaps"], {"crops": batch}) for batch in (crops, crops[4:]))
    assert five.shape == (5, 17, 64, 48)
    np.testing.assert_allclose(five[4:], one, atol=1e-4)
    assert json.loads(session.get_modelmeta().custom_metadata_map["mmposemask"])["format"] == 1
    assert str(Path(torch.__file__).parents[1]).encode() not in exported.read_bytes()


def test_a_graph_that_moves_joints_leaves_no_file(narrow_vitpose, exported, tmp_path, monkeypatch):
    proto = conversion.onnx.load(exported)
    last = proto.graph.node[-1]
    assert last.op_type == "Conv"
    del last.attribute[:]
    last.attribute.append(conversion.onnx.helper.make_attribute("pads", [0, 1, 0, -1]))
    monkeypatch.setattr(conversion, "_traced", lambda *_: proto)
    with pytest.raises(InputError, match=r"only \d+% of its joints"):
        export(tmp_path / "a.onnx", {"pose": narrow_vitpose[0]})
    assert not list(tmp_path.iterdir())


def test_the_same_export_may_be_repeated_but_no_other(narrow_vitpose, exported):
    export(exported, {"pose": narrow_vitpose[0]})
    with pytest.raises(InputError, match="--overwrite"):
        export(exported, {"pose": narrow_vitpose[0], "flip_test": False})


def test_a_model_without_heatmaps_is_refused(stock_model, tmp_path):
    checkpoint, _ = stock_model(
        "topdown_regression/coco/td-reg_res50_rle-8xb64-210e_coco-256x192.py", RESNET
    )
    with pytest.raises(InputError, match="only MSRA, DARK and UDP"):
        export(tmp_path / "a.onnx", {"pose": checkpoint})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (b"mmposemask", b"other tool", "does not say how"),
        (b'"format":1', b'"format":2', "format 2"),
        (b'"udp":true', b'"udp":1234', "damaged.*udp"),
        (b'"size":[192', b'"size":[288', "do not fit"),
        (b'"flip_indices":[0,2,1,4,3,6,5,8,7,10', b'"flip_indices":[0,2,1,4,3,6,5,8,7,99', "fit"),
        (b'"shift_heatmap":false}}', b"", "cut short"),
    ],
)
def test_a_foreign_or_damaged_file_is_one_line(exported, tmp_path, old, new, message):
    assert old in exported.read_bytes()
    (tmp_path / "a.onnx").write_bytes(exported.read_bytes().replace(old, new))
    with pytest.raises(InputError, match=rf"a\.onnx.*{message}"):
        PosePipeline(tmp_path / "a.onnx")


def test_wrong_options_are_one_line(exported, tmp_path):
    for options, message in (
        ({"device": "cuda"}, "run on the CPU"),
        ({"pose_config": "a.py"}, "leave --pose-config out"),
        ({"precision": "int4"}, "no precision"),
    ):
        with pytest.raises(InputError, match=message):
            PosePipeline(exported, **options)
    with pytest.raises(InputError, match="cannot be trained"):
        load_pose_model(exported)
    with pytest.raises(InputError, match="no such file"):
        PosePipeline(tmp_path / "gone.onnx")
    with pytest.raises(InputError, match=r"ends in \.onnx"):
        export(tmp_path, {})
    with pytest.raises(InputError, match="--calibrate"):
        export(tmp_path / "a.onnx", {"precision": "int8"})
    with pytest.raises(InputError, match="only int8 reads footage"):
        export(tmp_path / "a.onnx", {"seats": "seats.csv"})


def test_predict_needs_no_openmmlab_and_loads_no_telemetry(exported, room, tmp_path):
    expected = PosePipeline(exported)(*room)
    write_image(tmp_path / "a.png", room[0])
    write_labels(
        Labels.from_poses([(ImageEntry(1, "a.png", 640, 360), expected)]), tmp_path / "boxes.json"
    )
    code = f"""
import os, sys
sys.modules.update(dict.fromkeys(["mmengine", "mmcv", "mmpose", "mmdet", "mmpretrain"]))
from mmposemask.cli.main import main
assert main("predict a.png --boxes boxes.json --out out --pose".split() + [{str(exported)!r}]) == 0
assert not [name for name in sys.modules if name.startswith("openvino_telemetry.")]
assert os.environ["ORT_DISABLE_TELEMETRY"] == os.environ["NNCF_CI"] == "1"
"""
    # OpenVINO's own switch stays, so that a failure of this test sends nothing either.
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "", "NNCF_CI": ""}
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=environment, check=True)
    found = read_labels(tmp_path / "out/poses.json")
    assert np.median(np.abs(found.keypoints - expected.keypoints)) < 0.1
