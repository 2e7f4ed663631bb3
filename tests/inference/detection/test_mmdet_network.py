"""Published configs, shrunk and with random weights."""

import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
import torch
from mmengine import Config, DefaultScope

from mmposemask import PosePipeline
from mmposemask.errors import InputError
from mmposemask.inference.detection import DEFAULT_DETECTOR, load_detector
from mmposemask.inference.detection.mmdet_config import class_names
from mmposemask.weights import build_model, sources
from mmposemask.weights.model_index import PublishedModel, find_published

CPU = torch.device("cpu")
IMAGE = np.random.default_rng(0).integers(0, 256, (128, 192, 3), np.uint8)
WIDTH = 8


def shrink(config):
    model = config.model
    model.backbone = dict(
        type="mmpretrain.ConvNeXt",
        arch=dict(depths=[1] * 4, channels=[WIDTH] * 4),
        out_indices=[0, 1, 2, 3],
        gap_before_final_norm=False,
    )
    model.neck.update(in_channels=[WIDTH] * 4, out_channels=WIDTH)
    if heads := model.get("roi_head"):
        model.rpn_head.update(in_channels=WIDTH, feat_channels=WIDTH)
        heads.bbox_roi_extractor.out_channels = WIDTH
        for head in heads.bbox_head:
            head.update(in_channels=WIDTH, conv_out_channels=WIDTH, fc_out_channels=WIDTH)
            head.num_classes = min(head.num_classes, 2)
    else:
        model.bbox_head.update(in_channels=WIDTH, feat_channels=WIDTH)
    config.test_dataloader.dataset.metainfo = dict(classes=("person", "desk"))
    config.test_dataloader.dataset.pipeline[1].scale = (192, 128)
    return config


def published(name=DEFAULT_DETECTOR):
    return Config.fromfile(find_published("mmdet", name).config)


@pytest.fixture
def write(save, tmp_path):
    def write_checkpoint(config, inside=True):
        torch.manual_seed(0)
        model = build_model(config.model, "mmdet", "the test")
        if inside:
            return save(model, config, tmp_path / "a.pth")
        torch.save({"state_dict": model.state_dict(), "meta": {}}, tmp_path / "a.pth")
        return tmp_path / "a.pth"

    return write_checkpoint


def one_pass(detector, precision="fp32", **options):
    loaded = load_detector(detector, device=CPU, precision=precision, min_score=1e-4, **options)
    return loaded.network(IMAGE)


def test_people_are_stock_mmdet_s_with_the_caps_lifted(write, offline):
    from mmdet.apis import inference_detector, init_detector

    config = shrink(published())
    path = write(config)
    found = one_pass(path)

    config.model.roi_head.update(mask_head=None, mask_roi_extractor=None)
    config.model.test_cfg.rpn.update(nms_pre=2000, max_per_img=2000)
    config.model.test_cfg.rcnn.update(score_thr=1e-4, max_per_img=-1, nms=dict(iou_threshold=0.7))
    with DefaultScope.overwrite_default_scope("mmdet"):
        model = init_detector(config, path, palette="coco", device="cpu")
        stock = inference_detector(model, IMAGE).pred_instances
    assert len(found.boxes) > 100
    people = stock.bboxes[stock.labels == 0]
    assert len(found.boxes) == len(people)
    # Rounding reorders the nearly equal scores of random weights.
    assert torch.cdist(people, torch.from_numpy(found.boxes), torch.inf).amin(dim=1).max() < 1e-3


def test_bfloat16_moves_boxes_by_less_than_a_pixel(write):
    path = write(shrink(published()))
    exact, fast = (torch.from_numpy(one_pass(path, kind).boxes) for kind in ("fp32", "bf16"))
    assert not torch.equal(exact, fast)
    # Random weights tie many scores, so suppression need not keep the same boxes.
    assert torch.cdist(exact, fast, torch.inf).min(dim=1).values.median() < 0.5


def test_a_one_stage_model_with_people_as_its_second_class(write):
    config = shrink(published("retinanet_r50_fpn_1x_coco"))
    config.model.bbox_head.num_classes = 2
    scores = {}
    for classes in (("desk", "person"), ("person", "desk")):
        config.test_dataloader.dataset.metainfo = dict(classes=classes)
        scores[classes[0]] = one_pass(write(config)).scores
    assert min(map(len, scores.values())) > 1000
    assert scores["desk"][0] != scores["person"][0]

    config.test_dataloader.dataset.metainfo = dict(classes=("desk", "chair"))
    with pytest.raises(InputError, match=r"desk, chair.*person"):
        one_pass(write(config))


def test_a_query_based_model_reports_every_query(write):
    config = published("detr_r50_8xb2-150e_coco")
    config.model.backbone.update(depth=18, base_channels=WIDTH, stem_channels=WIDTH)
    config.model.neck.in_channels = [8 * WIDTH]
    config.model.encoder.num_layers = config.model.decoder.num_layers = 1
    config.model.num_queries, config.model.bbox_head.num_classes = 150, 1
    config.test_dataloader.dataset.pipeline[1].scale = (192, 128)
    assert len(one_pass(write(config)).boxes) == 150


def test_ssd_whose_head_stock_mmdet_cannot_run(write):
    config = published("ssdlite_mobilenetv2-scratch_8xb24-600e_coco")
    config.model.bbox_head.num_classes = 1
    assert len(one_pass(write(config)).boxes) > 200  # its config's own cap


def test_a_box_head_that_needs_its_masks_is_refused(write):
    with pytest.raises(InputError, match="cannot be run without its masks"):
        one_pass(write(shrink(published())), config="rtmdet-ins_tiny_8xb32-300e_coco")


def test_our_own_config_given_apart(write, shipped, tmp_path):
    config = shrink(shipped("cascade-rcnn_convnext-l_classpose"))
    config.dump(tmp_path / "small.py")
    path = write(config, inside=False)
    assert len(one_pass(path, config=tmp_path / "small.py").boxes) > 100
    with pytest.raises(InputError, match=r"a\.pth.*--detector-config"):
        one_pass(path)
    with pytest.raises(InputError, match=r"a\.pth.*shape"):
        one_pass(path, config="retinanet_r18_fpn_1x_coco")


def test_a_missing_tensor_is_refused(write):
    contents = torch.load(path := write(shrink(published())))
    del contents["state_dict"]["rpn_head.rpn_cls.bias"]
    torch.save(contents, path)
    with pytest.raises(InputError, match=r"lacks 1 .*rpn_cls"):
        one_pass(path)


def test_detector_and_pose_model_load_in_either_order(write, narrow_vitpose):
    path = write(shrink(published()))
    before = load_detector(path, device=CPU, precision="fp32", min_score=1e-4)
    pipeline = PosePipeline(narrow_vitpose[0], detector=path, precision="fp32", min_score=1e-4)
    boxes = before(IMAGE)[0]
    poses = pipeline(IMAGE, boxes[:2])
    np.testing.assert_array_equal(pipeline.detector(IMAGE)[0], boxes)
    np.testing.assert_array_equal(pipeline(IMAGE, boxes[:2]).keypoints, poses.keypoints)


def test_the_default_scope_is_left_alone(write):
    path = write(shrink(published()))
    with DefaultScope.overwrite_default_scope("mmpose"):
        assert len(one_pass(path).boxes)
        assert DefaultScope.get_current_instance().scope_name == "mmpose"


def test_soft_suppression_needs_no_compiled_mmcv(write):
    config = shrink(published())
    config.model.test_cfg.rcnn.nms = dict(type="soft_nms", iou_threshold=0.5, min_score=0.01)
    assert len(one_pass(write(config)).boxes)


def test_the_test_pipeline_inside_runs_no_code(write, tmp_path):
    config = shrink(published())
    step = dict(type="mmengine.mkdir_or_exist", dir_name=str(tmp_path / "ran"))
    config.test_dataloader.dataset.pipeline.insert(1, step)
    with pytest.raises(InputError, match="regist"):
        one_pass(write(config))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("detector", "config", "message"),
    [
        ("retinanet_r50_fpn_1x_cocoa", None, "did you mean retinanet_r50_fpn_1x_coco"),
        ("gone.pth", None, "gone.pth: no such checkpoint"),
        ("gone.pth", "configs/gone.py", "gone.py: no such config"),
        (__file__, None, "--detector-config"),
    ],
)
def test_wrong_names(detector, config, message, offline):
    with pytest.raises(InputError, match=message):
        one_pass(detector, config=config)


def test_another_kind_of_model_is_refused(tiny_mae):
    with pytest.raises(InputError, match="not that of a box detector"):
        one_pass(tiny_mae)


def test_a_published_file_is_known_by_its_name(tmp_path):
    path = tmp_path / find_published("mmdet", DEFAULT_DETECTOR).weights.rpartition("/")[2]
    torch.save({"state_dict": {"weight": torch.ones(1)}}, path)
    checkpoint = sources.read_model("mmdet", str(path), None, "--detector").described
    assert checkpoint.model["backbone"]["arch"] == "small"
    assert class_names(checkpoint)[0] == "person"


def test_the_default_is_downloaded_once(write, tmp_path, monkeypatch, request):
    config = shrink(published())
    config.dump(tmp_path / "small.py")
    path = write(config, inside=False)
    name = f"cascade_20220510_201004-{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}.pth"
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    request.addfinalizer(server.server_close)
    request.addfinalizer(server.shutdown)
    url = f"http://127.0.0.1:{server.server_port}/{name}"
    index = {DEFAULT_DETECTOR: PublishedModel(tmp_path / "small.py", url)}
    monkeypatch.setattr(sources, "find_published", lambda package, name: index.get(name))
    monkeypatch.setenv("TORCH_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    with pytest.raises(InputError, match=f"{url}.*--detector FILE"):
        one_pass(None)
    path.rename(tmp_path / name)
    downloaded = one_pass(None).boxes
    request.getfixturevalue("offline")
    np.testing.assert_array_equal(one_pass(None).boxes, downloaded)
