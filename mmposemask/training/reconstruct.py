"""Offline reconstruction: training images in which an MAE redrew each person's masked patches."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from mmposemask.boxes import has_size, pixel_boxes
from mmposemask.errors import InputError
from mmposemask.labels import Labels, read_labels, write_labels
from mmposemask.labels.frames import frame_sizes, labels_fingerprint
from mmposemask.media import write_image
from mmposemask.models import load_mae
from mmposemask.models.hardware import choose_device
from mmposemask.outputs import claim_run, fingerprint
from mmposemask.training.reconstruction_preview import draw_preview
from mmposemask.training.redraw import Reconstruction, Redrawer

ANNOTATIONS = "annotations.json"  # written last


def reconstruct(
    job: Reconstruction,
    out: Path,
    *,
    device: str | None = None,
    blur: bool = True,
    overwrite: bool = False,
) -> Labels:
    """Write `out/images`, `out/annotations.json` and `out/preview.jpg`, and return the labels.

    Each image holds one labelled person, with as much of the frame as augmentation can show.
    The same job resumes; a person's mask depends only on the seed and their id.
    """
    everybody = read_labels(job.labels, images=job.images).require_poses(job.labels)
    people = _choose_people(job, everybody)
    redrawer = Redrawer(job, people, load_mae(job.mae).to(choose_device(device)))
    settings = {
        **vars(job),
        "labels": labels_fingerprint(everybody),
        "images": job.images.resolve(),
        "mae": fingerprint(job.mae),
        "template": fingerprint(job.template),
    }
    outputs = (ANNOTATIONS, "preview.jpg", "images/restored_*.jpg")
    claim_run(
        out / "reconstruct.json",
        settings,
        outputs=outputs,
        inputs=(job.labels, job.mae, job.template),
        overwrite=overwrite,
    )

    result = redrawer.labels
    files = [out / "images" / image.file_name for image in result.images]
    pending = np.flatnonzero([not file.exists() for file in files])
    done = len(files) - len(pending)
    with tqdm(desc="Reconstructing", total=len(files), initial=done, unit="person") as bar:
        for row, person in zip(pending, redrawer.redraw(pending), strict=True):
            write_image(files[row], person.restored)
            bar.update()
    write_image(out / "preview.jpg", draw_preview(redrawer, everybody, blur))
    write_labels(result, out / ANNOTATIONS)
    return result


def _choose_people(job: Reconstruction, labels: Labels) -> Labels:
    """The people to reconstruct, frame by frame."""
    if not 0 < job.ratio < 1:
        raise InputError(f"--ratio is {job.ratio}; give a share between 0 and 1")
    in_frame = has_size(pixel_boxes(labels.boxes, frame_sizes(labels)))
    rows = np.flatnonzero(labels.has_pose & has_size(labels.boxes) & in_frame)
    if not len(rows):
        raise InputError(f"{job.labels}: nobody's box lies inside their image; check the export")
    rows = np.sort(np.random.default_rng(job.seed).permutation(rows)[: job.count])
    return labels[rows[np.argsort(labels.image_index[rows], kind="stable")]]
