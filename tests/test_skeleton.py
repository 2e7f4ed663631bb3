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
