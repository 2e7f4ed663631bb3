import numpy as np
import pytest
import torch
from mmpose.datasets.transforms import BottomupResize, PackPoseInputs
from mmpose.structures import PoseDataSample
from torch.nn.functional import avg_pool2d

from mmposemask.evaluation import score
from mmposemask.labels import Labels
from mmposemask.models import HigherResolutionHead
from mmposemask.models.bottom_up.grouping import Grouping
from mmposemask.models.bottom_up.head import decode_people
from mmposemask.poses import Poses
from mmposemask.skeleton import COCO
from mmposemask.synthetic import render_frame

TWO = np.array([[[10.3, 20], [14.5, 30.5], [12, 41.8]], [[90, 20], [94, 30], [92, 42]]])
ALL = np.ones((2, 3), bool)


def test_the_training_targets_of_sixty_people_decode_to_them(perfect_outputs):
    truth = render_frame(0, size=(896, 512), people=60).labels
    outputs = perfect_outputs(truth.keypoints, truth.visibility > 0, (512, 896))
    (found,) = decode_people(*outputs, Grouping())
    poses = Poses(found.keypoints, found.keypoint_scores, truth.boxes, found.bbox_scores)
    assert score(truth, Labels.from_poses([(truth.images[0], poses)])).measures()["AP"] > 0.99
    assert len(decode_people(*outputs, Grouping(max_people=30))[0]) == 30


def test_joints_are_placed_within_a_fraction_of_a_cell(perfect_outputs):
    (found,) = decode_people(*perfect_outputs(TWO, ALL, (64, 128)), Grouping())
    order = found.keypoints[:, 0, 0].argsort()
    np.testing.assert_allclose(found.keypoints[order], TWO, atol=0.3)


def test_tags_outweigh_nearness_but_not_beyond_reach(perfect_outputs):
    crossed = TWO.copy()
    crossed[:, 2] = TWO[::-1, 2]
    (found,) = decode_people(*perfect_outputs(crossed, ALL, (64, 128)), Grouping())
    order = found.keypoints[:, 0, 0].argsort()
    np.testing.assert_allclose(found.keypoints[order], crossed, atol=0.3)

    halves = np.array([[1, 1, 0], [0, 0, 1]], bool)
    coarse, fine, tags = perfect_outputs(TWO, halves, (64, 128))
    for reach, people in (512, 1), (40, 2):
        (found,) = decode_people(coarse, fine, tags * 0, Grouping(reach=reach, min_joints=1))
        assert len(found) == people
    assert (found.keypoint_scores > 0).tolist() == halves.tolist()


@pytest.mark.parametrize("level", [0.0, -1.0])
def test_flat_maps_hold_nobody(level):
    maps = (torch.full(shape, level) for shape in [(1, 3, 4, 4), (1, 3, 8, 8), (1, 3, 1, 4, 4)])
    assert decode_people(*maps, Grouping())[0].keypoints.shape == (0, 3, 2)


def test_the_flip_test_puts_mirrored_joints_back(perfect_outputs):
    truth = render_frame(0, size=(448, 256), people=3).labels
    swap, labelled = list(COCO.flip_indices), truth.visibility > 0
    mirrored = (truth.keypoints * (-1, 1) + (447, 0))[:, swap]
    views = [
        perfect_outputs(truth.keypoints, labelled, (256, 448)),
        perfect_outputs(mirrored[::-1].copy(), labelled[::-1, swap].copy(), (256, 448)),
    ]
    head = HigherResolutionHead(4)
    head.forward = lambda outputs: outputs
    samples = [PoseDataSample(metainfo=dict(flip_indices=swap))]
    (plain,) = head.predict(views[0], samples, {})
    (both,) = head.predict(views, samples, {"flip_test": True})
    assert len(plain) == 3
    np.testing.assert_allclose(both.keypoints, plain.keypoints, atol=0.01)
    np.testing.assert_allclose(both.keypoint_scores, plain.keypoint_scores, atol=0.01)


@pytest.fixture(scope="module")
def spot_finder(shipped, build):
    """mmpose's estimator and our decoding, with the image's three channels for heatmaps."""
    plain = dict(_delete_=True, type="PoseDataPreprocessor", mean=[0] * 3, std=[255] * 3)
    overrides = {"model.head.num_keypoints": 3, "model.data_preprocessor": plain}
    model = build(shipped("efficienthrnet-tiny_classrooms-128x128", overrides))
    model.extract_feat = lambda images: images
    model.head.forward = lambda x: (avg_pool2d(x, 4), avg_pool2d(x, 2), 0 * x[:, :, None, ::4, ::4])
    model.test_cfg["grouping"] = {}
    return model


@pytest.mark.parametrize("seed", range(8))
def test_spots_in_a_frame_of_any_shape_come_back_from_the_networks_view(spot_finder, seed):
    rng = np.random.default_rng(seed)
    size = rng.integers(60, 400, 2)
    joints, pixel = rng.uniform(0.2, 0.8, (3, 2)) * size, size.min() / 96
    apart = np.indices(size).T[:, :, None] - joints
    image = (255 * np.exp(-(apart**2).sum(-1) / (2 * (4 * pixel) ** 2))).round().astype(np.uint8)
    frame = dict(img=image, ori_shape=image.shape[:2], flip_indices=[0, 1, 2])
    packed = PackPoseInputs()(BottomupResize((96, 96), resize_mode="expand")(frame))
    spot_finder.test_cfg["flip_test"] = seed % 2
    (sample,) = spot_finder.test_step({name: [value] for name, value in packed.items()})
    np.testing.assert_allclose(sample.pred_instances.keypoints, [joints], atol=0.5 * pixel)
