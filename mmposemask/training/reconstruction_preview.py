"""The picture of original, masked and restored people."""

import numpy as np

from mmposemask.labels import Labels
from mmposemask.media import blur_faces, contact_sheet
from mmposemask.media.faces import face_regions
from mmposemask.poses import Poses
from mmposemask.training.redraw import Redrawer, resize, window_of

PREVIEW_PEOPLE = 8
PREVIEW_CANDIDATES = 32
PREVIEW_TILE = (144, 192)


def draw_preview(redrawer: Redrawer, everybody: Labels, blur: bool) -> np.ndarray:
    """Some people in the three states. Neighbours' faces are blurred as well as their own."""
    people = redrawer.people
    larger_half = np.flatnonzero(people.areas >= np.median(people.areas))
    rows = larger_half[:: max(1, len(larger_half) // PREVIEW_CANDIDATES)]
    around = {r: everybody.poses(everybody.image_index == people.image_index[r]) for r in rows}
    rows = rows[np.argsort([_face_share(people.boxes[r], around[r]) for r in rows])]
    rows = rows[:PREVIEW_PEOPLE]  # those who show most of their body once faces are blurred
    columns = []
    for row, person in zip(rows, redrawer.redraw(rows), strict=True):
        original, restored = person.original, person.restored
        if blur:
            corner, end = redrawer.regions[row].reshape(2, 2)
            faces = around[row].moved(-corner, original.shape[1::-1] / (end - corner))
            original, restored = blur_faces(original, faces), blur_faces(restored, faces)
        hidden = np.where(person.masked[..., None], np.uint8(128), original)
        window = window_of(redrawer.boxes[row])
        columns.append([resize(a[window], PREVIEW_TILE) for a in (original, hidden, restored)])
    return contact_sheet(np.swapaxes(columns, 0, 1), row_titles=("Original", "Masked", "Restored"))


def _face_share(box: np.ndarray, around: Poses) -> float:
    faces = face_regions(around)
    shared = np.minimum(faces[:, 2:], box[2:]) - np.maximum(faces[:, :2], box[:2])
    return shared.clip(0).prod(axis=1).sum() / (box[2:] - box[:2]).prod()
