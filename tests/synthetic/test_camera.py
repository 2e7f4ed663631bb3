import cv2
import numpy as np

from mmposemask.synthetic.camera import Camera


def test_projection_equals_opencvs_and_fills_the_image():
    points = np.random.default_rng(0).uniform((-3, 4, 0), (3, 9, 2), (50, 3))
    camera = Camera.framing(points, np.array([2.0, 0, 3]), (640, 360))
    intrinsics = np.diag([camera.focal, camera.focal, 1])
    intrinsics[:2, 2] = camera.centre
    rotation, shift = cv2.Rodrigues(camera.axes)[0], -camera.axes @ camera.position
    expected = cv2.projectPoints(points, rotation, shift, intrinsics, None)[0][:, 0]
    assert np.allclose(camera.project(points)[0], expected)
    assert np.isclose(np.max(np.ptp(expected, axis=0) / (640, 360)), 1)
    assert (np.abs(expected / (640, 360) - 0.5) < 0.5 + 1e-9).all()
