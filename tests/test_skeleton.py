import runpy
from importlib.util import find_spec
from pathlib import Path

import pytest

from mmposemask.skeleton import COCO, Skeleton, joint_key


@pytest.mark.parametrize("name", ["Left Eye", "left-eye", "leftEye", "LEFT_EYE", "LEye", "eye_l"])
def test_spellings_of_one_joint(name):
    assert joint_key(name) == "left_eye"


def test_coco_joints_bring_their_sigmas_and_limbs_to_any_order():
    skeleton = Skeleton.from_names(["tail", "Left Knee", "l_hip"])
    assert skeleton.names == ("tail", "left_knee", "left_hip")
    assert skeleton.sigmas[1:] == (0.087, 0.107)
    assert skeleton.limbs == ((1, 2),)
    assert Skeleton.from_names([name.upper() for name in COCO.names]) == COCO


def test_mirroring_needs_a_partner_for_every_side():
    assert Skeleton.from_names(["neck", "LWrist", "wrist_r"]).can_mirror
    assert not Skeleton.from_names(["1", "2", "3"]).can_mirror
    assert not Skeleton.from_names(["left_eye", "right_eye", "right_wrist"]).can_mirror


def test_flip_pairs_come_from_names_and_a_lone_side_stays():
    names = ["RBigToe", "neck", "lshoulder", "big toe L", "RIGHTSHOULDER", "left_hand", "rib"]
    assert Skeleton.from_names(names).flip_indices == (3, 1, 4, 0, 2, 5, 6)


def test_the_upper_body_keeps_the_hips():
    assert COCO.upper_body() == COCO.subset(range(13))
    skeleton = Skeleton.from_names(["LBigToe", "pelvis", "r_heel", "left foot index", "neck"])
    assert skeleton.upper_body().names == ("pelvis", "neck")


def mmpose_file(name):
    """One file of mmpose, run alone, since importing the package takes seconds."""
    return runpy.run_path(str(Path(find_spec("mmpose").origin).parent / name))


def test_metainfo_of_coco_is_mmposes():
    stock = mmpose_file(".mim/configs/_base_/datasets/coco.py")["dataset_info"]
    ours = COCO.to_metainfo("coco")
    for metainfo in stock, ours:
        for part in (*metainfo["keypoint_info"].values(), *metainfo["skeleton_info"].values()):
            del part["color"]
    assert ours == {key: stock[key] for key in ours}


def test_metainfo_comes_back_through_mmpose():
    parse = mmpose_file("datasets/datasets/utils.py")["parse_pose_metainfo"]
    skeleton = Skeleton.from_names(["tail", "Paw R", "nose", "Paw L"], [(0, 1), (2, 3)])
    parsed = parse(skeleton.to_metainfo("cats"))
    assert Skeleton.from_metainfo(parsed) == skeleton
    assert parsed["flip_indices"] == [0, 3, 2, 1]
