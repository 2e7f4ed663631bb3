import numpy as np
import pytest
import torch
from mmpose.datasets.transforms import GetBBoxCenterScale, TopdownAffine

from mmposemask.inference.crops import Cropping

BOXES = np.array([[100.5, 50, 160, 200], [-30, -20, 90, 40], [500, 300, 700, 420], [9, 9, 14, 20]])


@pytest.mark.parametrize("udp", [False, True])
@pytest.mark.parametrize("device", [None, "cpu", *(["cuda"] if torch.cuda.is_available() else [])])
def test_crops_equal_topdown_affines(room, udp, device):
    image, cropping = room[0], Cropping((192, 256), udp=udp)
    frame = image if device is None else torch.from_numpy(image).to(device)
    crops = cropping.cut(frame, cropping.windows(BOXES)).cpu().numpy()
    for crop, box in zip(crops, BOXES, strict=True):
        stock = TopdownAffine((192, 256), udp)(
            GetBBoxCenterScale()({"img": image, "bbox": box[None]})
        )
        difference = np.abs(crop.astype(int) - stock["img"])
        assert difference.mean() < 0.2
        assert difference.max() <= 6  # OpenCV 4 samples in steps of 1/32 pixel


def test_a_panorama_wider_than_opencv_can_warp():
    image = np.zeros((60, 40_000, 3), np.uint8)
    image[30, 39_010] = 255
    cropping = Cropping((192, 256))
    windows = cropping.windows(np.array([[39_000, 20, 39_030, 50.0]]))
    crop = cropping.cut(image, windows)[0, ..., 0].numpy().astype(float)
    centre = (np.indices(crop.shape) * crop).sum(axis=(1, 2))[::-1] / crop.sum()
    np.testing.assert_allclose(
        cropping.to_frame(centre[None, None], windows), [[[39_010, 30]]], atol=0.02
    )
