"""Label the figures from what was painted, as a careful labeller would."""

import numpy as np

from mmposemask.labels import OCCLUDED, UNLABELLED, VISIBLE, ImageEntry, Labels
from mmposemask.skeleton import COCO
from mmposemask.synthetic.bodies import Bodies
from mmposemask.synthetic.camera import Camera
from mmposemask.synthetic.canvas import NOTHING, top_indices
from mmposemask.synthetic.figures import faces_camera
from mmposemask.synthetic.solids import Part, Solids

NOBODY = -1
MIN_VISIBLE_JOINTS = 3
INFO = {"description": "Generated classrooms with exact labels, rendered by mmposemask"}

_HIPS, _KNEES, _ANKLES = slice(11, 13), slice(13, 15), slice(15, 17)
_JOINTS_SHOWN = {
    Part.FURNITURE: (),
    Part.HEAD: (0, 1, 2, 3, 4),
    Part.TORSO: (5, 6, 11, 12),
    Part.LEFT_ARM: (5, 7, 9),
    Part.RIGHT_ARM: (6, 8, 10),
    Part.LEFT_LEG: (11, 13, 15),
    Part.RIGHT_LEG: (12, 14, 16),
}
_SHOWS = np.array([np.isin(np.arange(len(COCO)), _JOINTS_SHOWN[part]) for part in Part])


def annotate(
    bodies: Bodies, solids: Solids, camera: Camera, entry: ImageEntry
) -> tuple[Labels, np.ndarray]:
    """Label `solids`, given in painting order. Also (H, W): the id seen at each pixel, or 0.

    A person's id is their index plus one. People who show too few joints get no row.
    """
    outlines = solids.outlines(camera)
    top = top_indices(outlines, camera.size)
    # The appended entries are the ones that NOTHING indexes.
    parts = np.append(solids.parts, Part.FURNITURE)
    owners = np.where(parts == Part.FURNITURE, NOBODY, np.append(solids.owners, NOBODY))

    keypoints, _ = camera.project(bodies.joints)
    last_pixel = np.subtract(camera.size, 1)
    in_frame = np.minimum(keypoints, last_pixel - keypoints).min(axis=2) >= 0
    x, y = np.rint(keypoints.clip(0, last_pixel)).astype(int).transpose(2, 0, 1)
    is_seen = in_frame & (owners[top[y, x]] == np.arange(len(keypoints))[:, None])
    is_seen &= _SHOWS[parts[top[y, x]], np.arange(len(COCO))]
    is_seen[:, :5] &= faces_camera(bodies, camera)

    # A hidden upper body can be inferred. A leg under a desk cannot, and a foot glimpsed between
    # desks could be anyone's, so an ankle counts only if its knee or hip shows too.
    is_seen[:, _ANKLES] &= is_seen[:, _KNEES] | is_seen[:, _HIPS]
    is_labelled = in_frame.copy()
    is_labelled[:, _KNEES] &= is_seen[:, _KNEES] | is_seen[:, _ANKLES]
    is_labelled[:, _ANKLES] = is_seen[:, _ANKLES]
    visibility = np.where(is_seen, VISIBLE, np.where(is_labelled, OCCLUDED, UNLABELLED))

    people = np.flatnonzero(is_seen.sum(axis=1) >= MIN_VISIBLE_JOINTS)
    boxes, areas = np.empty((len(people), 4), np.float32), np.empty(len(people), np.float32)
    for row, person in enumerate(people):
        legs = np.array([Part.LEFT_LEG, Part.RIGHT_LEG])[is_labelled[person, _KNEES]]
        own = owners[:-1] == person
        framed = own & (
            (solids.parts < Part.LEFT_LEG) | (solids.parts == legs[:, None]).any(axis=0)
        )
        joints = keypoints[person, is_labelled[person]]
        boxes[row], areas[row] = _extent(outlines[framed], np.append(framed, False), top, joints)

    labels = Labels(
        skeleton=COCO,
        images=(entry,),
        image_index=np.zeros(len(people), np.int64),
        ids=people + 1,
        boxes=boxes,
        areas=areas,
        is_crowd=np.zeros(len(people), bool),
        keypoints=np.where(is_labelled[..., None], keypoints, 0)[people].astype(np.float32),
        visibility=visibility[people],
        info=INFO,
    )
    return labels, (owners + 1).astype(np.int16).take(top)


def _extent(
    outlines: np.ndarray, is_own: np.ndarray, top: np.ndarray, joints: np.ndarray
) -> tuple[np.ndarray, int]:
    """The box around a figure's seen pixels and labelled joints, and its silhouette's area there.

    The area counts hidden parts too: a neighbour in front does not make a person smaller.
    """
    size = top.shape[::-1]
    start = np.floor(outlines.min(axis=(0, 1))).clip(0, size).astype(int)
    stop = np.ceil(outlines.max(axis=(0, 1)) + 1).clip(0, size).astype(int)
    seen = is_own.take(top[start[1] : stop[1], start[0] : stop[0]])
    spans = [np.flatnonzero(seen.any(axis=axis))[[0, -1]] for axis in (0, 1)]
    points = np.concatenate([start + np.transpose(spans), joints])
    low, high = (
        np.floor(points.min(axis=0)).astype(int),
        np.floor(points.max(axis=0)).astype(int) + 1,
    )
    silhouette = top_indices(outlines - low, tuple(high - low)) != NOTHING
    return np.concatenate([low, high]), int(np.count_nonzero(silhouette))
