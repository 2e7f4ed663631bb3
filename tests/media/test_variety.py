import cv2
import numpy as np

from mmposemask.media.variety import varied_frames
from mmposemask.synthetic import render_frame


def test_small_movements_outweigh_noise_flicker_and_a_clock():
    room = render_frame(0, size=(640, 360), people=7).image
    rng = np.random.default_rng(0)
    hands = {7: (100, 200), 23: (300, 150), 24: (500, 250), 51: (400, 100)}

    def frame(index):
        image = room.copy()
        if index in hands:
            cv2.circle(image, hands[index], 9, (20, 20, 20), -1)
        image = image * rng.uniform(0.7, 1) + rng.normal(0, 6, (360, 640, 1))
        image = image.clip(0, 255).astype(np.uint8)
        clock = f"10:{index * 7 // 60:02d}:{index * 7 % 60:02d}"
        return cv2.putText(image, clock, (10, 30), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (255,) * 3, 2)

    assert set(hands) <= set(varied_frames(map(frame, range(60)), 6))


def test_a_still_scene_is_sampled_evenly():
    assert varied_frames([np.zeros((36, 64, 3), np.uint8)] * 9, 5) == [0, 2, 4, 6, 8]
