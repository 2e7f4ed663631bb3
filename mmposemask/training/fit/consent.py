"""Copy labelled frames without their no-consent zones, for every stage to read instead."""

from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from mmposemask.labels import ImageEntry, Labels
from mmposemask.labels.frames import read_labelled_image
from mmposemask.media import blur_faces, write_image
from mmposemask.seating.consent import blank_zones, consenting
from mmposemask.seating.plan import SeatPlan


def without_zones(labels: Labels, images: Path, seats: SeatPlan, out: Path, name: str) -> Labels:
    """The people outside the zones, on blanked copies of their frames, named within `out`.

    The copies go in its subfolder `name`. The others' faces are blurred, as they may lean out.
    """
    kept = consenting(labels.boxes, seats)
    copies: list[ImageEntry] = []
    frames = zip(labels.images, labels.rows_by_image(), strict=True)
    for entry, rows in tqdm(frames, f"Blanking {name} frames", len(labels.images), unit="frame"):
        copy = f"{name}/{len(copies) + 1}_{Path(entry.file_name).stem}.png"
        frame = read_labelled_image(str(images / entry.file_name), (entry.width, entry.height))
        frame = blur_faces(blank_zones(frame, seats), labels.poses(rows[~kept[rows]]))
        write_image(out / copy, blank_zones(frame, seats))
        copies.append(replace(entry, file_name=copy))
    return replace(labels, images=tuple(copies))[kept]
