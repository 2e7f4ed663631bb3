import logging
import tracemalloc

import cv2
import numpy as np
import pytest
import torch
from mmengine.registry import DefaultScope
from mmpose.apis import inference_topdown, init_model
from PIL import Image

from mmposemask import PosePipeline
from mmposemask.errors import InputError
from mmposemask.media import VideoReader, write_video
from mmposemask.synthetic import render_clip

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RESNET = {"model.backbone.depth": 18, "model.head.in_channels": 512}
HEATMAP = {**RESNET, "model.head.deconv_out_channels": (8, 8, 8)}
KINDS = {
    "msra": ("topdown_heatmap/coco/td-hm_res50_8xb64-210e_coco-256x192.py", HEATMAP),
    "dark": ("topdown_heatmap/coco/td-hm_res50_dark-8xb64-210e_coco-256x192.py", HEATMAP),
    "14 joints": ("topdown_heatmap/crowdpose/td-hm_res50_8xb64-210e_crowdpose-256x192.py", HEATMAP),
    "regression": ("topdown_regression/coco/td-reg_res50_rle-8xb64-210e_coco-256x192.py", RESNET),
    "simcc, fewer joints out": ("rtmpose/coco/rtmpose-t_8xb256-420e_aic-coco-256x192.py", {}),
}


@pytest.fixture(scope="module")
def pipeline(narrow_vitpose):
    return PosePipeline(narrow_vitpose[0], precision="fp32")


def stock_poses(config, checkpoint, image, boxes):
    with DefaultScope.overwrite_default_scope("mmpose"):
        samples = inference_topdown(init_model(config.copy(), str(checkpoint), "cpu"), image, boxes)
    return [
        np.concatenate([sample.pred_instances.get(name) for sample in samples])
        for name in ("keypoints", "keypoint_scores")
    ]


@pytest.mark.parametrize("kind", KINDS)
def test_any_topdown_model_gives_stocks_poses(
    stock_model, room, tmp_path, kind, assert_matches_stock
):
    checkpoint, config = stock_model(*KINDS[kind])
    config.dump(tmp_path / "config.py")
    image, boxes = room[0], room[1][:3]
    ours = PosePipeline(checkpoint, pose_config=tmp_path / "config.py", precision="fp32")
    assert_matches_stock(ours(image, boxes), *stock_poses(config, checkpoint, image, boxes))
    fast = PosePipeline(checkpoint, pose_config=tmp_path / "config.py", precision="bf16")
    scores = [each(image, boxes[:1]).keypoint_scores for each in (ours, fast)]
    np.testing.assert_allclose(*scores, atol=0.1, rtol=0.1)


@pytest.mark.parametrize("flip", [False, True])
def test_a_checkpoint_alone_gives_stocks_poses(narrow_vitpose, room, flip, assert_matches_stock):
    checkpoint, config = narrow_vitpose
    config = type(config)(config.to_dict())
    config.model.test_cfg.flip_test = flip
    poses = PosePipeline(checkpoint, precision="fp32", flip_test=flip)(*room)
    assert_matches_stock(poses, *stock_poses(config, checkpoint, *room))
    np.testing.assert_array_equal(poses.boxes, room[1])


def test_a_trained_model_on_a_real_photo(real_data):
    from mmengine import Config

    from mmposemask.labels import read_labels

    labels = read_labels(real_data / "coco-mini/annotations/val.json")
    labels = labels[labels.has_pose]
    index = np.bincount(labels.image_index).tolist().index(4)
    image = real_data / "coco-mini/images" / labels.images[index].file_name
    boxes = labels.boxes[labels.image_index == index].astype(np.float32)
    checkpoint = real_data / "checkpoints/vitpose-s-mini.pth"
    config = Config.fromfile(checkpoint.with_suffix(".py"))
    keypoints, scores = stock_poses(config, checkpoint, str(image), boxes)
    for precision, pixels in (("fp32", 0.1), ("bf16", 1)):
        poses = PosePipeline(checkpoint, precision=precision)(image, boxes)
        assert np.linalg.norm(poses.keypoints - keypoints, axis=-1)[scores > 0.5].max() < pixels


def test_nobody_in_the_frame_gives_no_poses(pipeline, room, monkeypatch):
    assert pipeline(room[0], boxes=[]).keypoints.shape == (0, 17, 2)
    monkeypatch.setitem(vars(pipeline), "detector", lambda _: (np.zeros((0, 4)), np.zeros(0)))
    assert len(pipeline(room[0])) == 0


def test_a_duplicate_goes_and_a_close_neighbour_stays(pipeline, room):
    box, neighbour = [200, 100, 290, 220], [230, 100, 320, 220]  # IoU 0.5
    poses = pipeline(room[0], [[*box, 0.5], [*neighbour, 0.7], [*box, 0.9]])
    assert poses.boxes.tolist() == [neighbour, box]
    confident = np.ma.masked_less_equal(poses.keypoint_scores, 0.2).mean(axis=1)
    np.testing.assert_allclose(poses.scores, confident * [0.7, 0.9], rtol=1e-5)


def test_other_pixel_formats_give_the_same_poses(pipeline, room, tmp_path):
    grey = cv2.cvtColor(room[0], cv2.COLOR_BGR2GRAY)
    colour = np.dstack([grey] * 3)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(colour)).save(tmp_path / "turned.png", exif=exif)
    cv2.imwrite(str(tmp_path / "deep.png"), grey.astype(np.uint16) * 257)
    expected = pipeline(colour, room[1][:1]).keypoints
    with_alpha = cv2.cvtColor(colour, cv2.COLOR_BGR2BGRA)
    arrays = grey, with_alpha, colour.astype(np.uint16) * 257, colour[..., ::-1]
    for image in (*arrays, tmp_path / "turned.png", str(tmp_path / "deep.png")):
        np.testing.assert_array_equal(pipeline(image, room[1][:1]).keypoints, expected)


@pytest.mark.parametrize(
    ("boxes", "cause"),
    [
        ([[0, 0, 9, 9], [5, 5, 5, 9]], "box 1.*no size"),
        ([[700, 0, 800, 90]], "outside the 640 x 360"),
        ([[0, 0, np.nan, 9]], "not a number"),
        ([[0, 0, 9]], "shape"),
        ("labels.json", "numbers"),
    ],
)
def test_a_bad_box_names_its_cause(pipeline, room, boxes, cause):
    with pytest.raises(InputError, match=cause):
        pipeline(room[0], boxes)


def test_a_float_array_and_a_truncated_jpeg_are_refused(pipeline, room, tmp_path):
    with pytest.raises(InputError, match="float"):
        pipeline(room[0] / 255, room[1])
    (tmp_path / "cut.jpg").write_bytes(cv2.imencode(".jpg", room[0])[1][:-2000].tobytes())
    with pytest.raises(InputError, match=r"cut\.jpg.*truncated"):
        pipeline(tmp_path / "cut.jpg", room[1])


def test_the_callers_scope_and_other_pipelines_are_untouched(pipeline, narrow_vitpose, room):
    before = pipeline(*room).keypoints
    with DefaultScope.overwrite_default_scope("mmdet"):
        second = PosePipeline(narrow_vitpose[0], precision="fp32")
        np.testing.assert_array_equal(second(*room).keypoints, before)
        assert DefaultScope.get_current_instance().scope_name == "mmdet"
    np.testing.assert_array_equal(pipeline(*room).keypoints, before)


def test_a_published_name_uses_its_config_and_download(narrow_vitpose, room, tmp_path, monkeypatch):
    from mmposemask.weights import sources
    from mmposemask.weights.model_index import PublishedModel, find_published

    default = find_published("mmpose", "td-hm_ViTPose-base_8xb64-210e_coco-256x192")
    assert default.weights.endswith("-216eae50_20230314.pth")
    checkpoint, config = narrow_vitpose
    config.dump(tmp_path / "narrow.py")
    # The published file keeps the class token and its position, which its own config drops.
    tensors = torch.load(checkpoint)["state_dict"]
    tensors["backbone.cls_token"] = torch.ones(1, 1, 32)
    tensors["backbone.pos_embed"] = torch.cat(
        [torch.ones(1, 1, 32), tensors["backbone.pos_embed"]], 1
    )
    torch.save({"state_dict": tensors}, tmp_path / "published.pth")
    narrow = PublishedModel(tmp_path / "narrow.py", str(tmp_path / "published.pth"))
    index = {default.config.stem: narrow}
    monkeypatch.setattr(sources, "find_published", lambda package, name: index.get(name))
    np.testing.assert_array_equal(
        PosePipeline()(*room).keypoints, PosePipeline(checkpoint)(*room).keypoints
    )


def test_sidecar_trained_with_online_reconstruction_needs_no_mae(
    shipped, build, save, room, tmp_path
):
    config = shipped("sidecar_tiny", {"model.backbone.init_cfg": None})
    model = build(config)
    plain = PosePipeline(save(model, config, tmp_path / "plain.pth"))
    config.model.data_preprocessor.update(
        type="mmposemask.ReconstructingPreprocessor", mae="gone.pth"
    )
    online = PosePipeline(save(model, config, tmp_path / "online.pth"))
    np.testing.assert_array_equal(online(*room).keypoints, plain(*room).keypoints)


def test_a_wrong_model_is_one_line(tiny_mae, narrow_vitpose, tmp_path):
    torch.save(torch.load(narrow_vitpose[0])["state_dict"], tmp_path / "bare.pth")
    for pose, message in {
        "td-hm_ViTPose-base": "did you mean td-hm_ViTPose-base_8xb64",
        tiny_mae: "give a top-down pose model",
        tmp_path / "bare.pth": "no config inside.*--pose-config",
        tmp_path / "absent.pth": "no such checkpoint",
    }.items():
        with pytest.raises(InputError, match=message):
            PosePipeline(pose)
    with pytest.raises(InputError, match="num_heads 2, but the config says 12"):
        PosePipeline(narrow_vitpose[0], pose_config="td-hm_ViTPose-base_8xb64-210e_coco-256x192")


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    path, boxes = tmp_path_factory.mktemp("clip") / "clip.mp4", []
    with write_video(path) as video:
        for index, scene in enumerate(render_clip(0, 8, (320, 180), people=3)):
            video.write(scene.image, index / 10)
            boxes.append(scene.labels.boxes[: 0 if index == 3 else None])
    return path, boxes


def test_a_stream_of_given_boxes_is_batched_and_equals_frame_by_frame(pipeline, clip, monkeypatch):
    path, boxes = clip
    expected = [pipeline(frame.image, boxes[frame.index]) for frame in VideoReader(path)]
    batches = []
    monkeypatch.setattr(pipeline._estimator, "batch_size", 12)
    hook = pipeline._estimator.network.model.register_forward_hook(lambda *_: batches.append(1))
    streamed = list(pipeline.stream(path, boxes=boxes))
    hook.remove()
    assert len(batches) == 2
    assert [poses.frame for poses in streamed] == list(range(8))
    assert [poses.time for poses in streamed] == pytest.approx(np.arange(8) / 10)
    assert streamed[0].track_ids.tolist() == streamed[-1].track_ids.tolist() == [1, 2, 3]
    for ours, alone in zip(streamed, expected, strict=True):
        np.testing.assert_allclose(ours.keypoints, alone.keypoints, atol=0.02)


def test_a_stream_selects_frames_and_holds_few(pipeline, tmp_path, caplog):
    with write_video(tmp_path / "long.mp4") as video:
        for index in range(600):
            video.write(np.full((96, 128, 3), index % 200, np.uint8), index / 10)
    chosen = pipeline.stream(tmp_path / "long.mp4", fps=0.5, start=10, end=15, boxes={})
    assert [poses.frame for poses in chosen] == [100, 120, 140]

    tracemalloc.start()
    with caplog.at_level(logging.WARNING):
        assert sum(1 for _ in pipeline.stream(tmp_path / "long.mp4", boxes={})) == 600
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 600 * 96 * 128 * 3 / 3
    assert not caplog.records
