import numpy as np

from mmposemask.synthetic.bodies import FOREARM, SHIN, THIGH, UPPER_ARM, pose_bodies
from mmposemask.synthetic.postures import draw_postures


def test_bones_keep_their_length_in_every_posture():
    rng = np.random.default_rng(0)
    _, controls = draw_postures(rng, 200)
    statures = rng.uniform(0.9, 1.1, 200)
    joints = pose_bodies(controls, statures, rng.random((200, 3)), rng.uniform(-3, 3, 200)).joints
    starts = np.array([5, 6, 7, 8, 11, 12, 13, 14])
    lengths = np.linalg.norm(joints[:, starts] - joints[:, starts + 2], axis=2)
    assert np.allclose(lengths, np.outer(statures, np.repeat([UPPER_ARM, FOREARM, THIGH, SHIN], 2)))
