"""Rewrite labels in another format, with a copy of their images where that is needed."""

import glob
import hashlib
import logging
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Literal

from tqdm import tqdm

from mmposemask.errors import InputError
from mmposemask.labels.formats.cvat_import import encode_cvat_annotations, encode_cvat_label
from mmposemask.labels.formats.recognise import source_files
from mmposemask.labels.formats.yolo_writer import encode_yolo_description, encode_yolo_labels
from mmposemask.labels.frames import image_paths, read_labelled_image
from mmposemask.labels.joints import select_joints
from mmposemask.labels.reader import read_labels
from mmposemask.labels.saving import files_to_replace, write_together
from mmposemask.labels.table import Labels
from mmposemask.labels.writer import encode_labels
from mmposemask.outputs import claim_run, fingerprint, text_digest, whole_file, write_result

logger = logging.getLogger("mmposemask")


@dataclass(frozen=True)
class Conversion:
    source: Path
    out: Path  # a .json file, or a folder for YOLO
    to: Literal["coco", "cvat", "yolo"] = "coco"
    images: Path | None = None
    upper_body: bool = False
    blur_faces: bool = False
    overwrite: bool = False


def convert_labels(job: Conversion) -> tuple[Labels, list[Path]]:
    """Returns the labels as they were read, and the files and folders that were written."""
    _check_options(job)
    labels = _read(job)
    copied = _image_copy(job)
    named = _with_safe_names(labels, job) if copied or job.to == "yolo" else labels
    files = _encode(named, job)
    paths = image_paths(labels, job.images, job.source, every=True) if job.images and copied else []
    originals = [Path(path) for path in paths]
    folders = ([copied] if copied else []) + ([job.out / "labels"] if job.to == "yolo" else [])
    nested = {path for path in files if any(path.is_relative_to(each) for each in folders)}
    single = {path: content for path, content in files.items() if path not in nested}

    files_to_replace(single, [job.source], overwrite=job.overwrite)  # before anything is written
    if folders:
        _claim(folders, files, originals, job)
    if copied:
        _copy_images(originals, named, copied, job)
    for path in sorted(nested):
        write_result(path, files[path], overwrite=job.overwrite)
    write_together(single, [job.source], overwrite=job.overwrite)
    return labels, [*single, *folders]


def _check_options(job: Conversion) -> None:
    if job.blur_faces and job.images is None:
        raise InputError("--blur-faces needs the images; give their folder with --images")
    is_json = job.out.suffix.lower() == ".json"
    if job.to == "yolo" and (is_json or job.out.is_file()):
        raise InputError(f"{job.out}: YOLO labels are many files; name a folder for them")
    if job.to != "yolo" and not is_json:
        raise InputError(f"{job.out}: end the name with .json, or add --to yolo for a folder")


def _read(job: Conversion) -> Labels:
    labels = read_labels(job.source, images=job.images)
    if job.to == "cvat" or not len(labels):
        labels.require_poses(job.source)
    if not labels.has_pose.any():
        logger.warning("%s: has boxes only, with no labelled keypoints", job.source)
    if job.upper_body:
        upper = labels.skeleton.upper_body()
        if not len(upper) or all(name.isdecimal() for name in upper.names):
            raise InputError(f"{job.source}: names no joint of the upper body; name its joints")
        labels = select_joints(labels, upper)
    lost = {"cvat": ~labels.has_pose, "yolo": labels.is_crowd}.get(job.to)
    if lost is not None and lost.any():
        what = "crowd regions" if job.to == "yolo" else "boxes without keypoints"
        logger.warning("Leaving out %d %s, which this format cannot hold", lost.sum(), what)
    return labels


def _encode(labels: Labels, job: Conversion) -> dict[Path, bytes]:
    if job.to == "coco":
        return {job.out: encode_labels(labels)}
    if job.to == "cvat":
        definition = job.out.with_name(f"{job.out.stem}.cvat-label.txt")
        return {job.out: encode_cvat_annotations(labels), definition: encode_cvat_label(labels)}
    names = [PurePosixPath(image.file_name).with_suffix(".txt") for image in labels.images]
    files = zip(names, encode_yolo_labels(labels), strict=True)
    description = {job.out / "data.yaml": encode_yolo_description(labels)}
    return {job.out / "labels" / name: content for name, content in files} | description


def _image_copy(job: Conversion) -> Path | None:
    """The folder for a copy of the images, if there is to be one."""
    if job.to != "yolo":
        return job.out.with_name(f"{job.out.stem}_images") if job.blur_faces else None
    folder = job.out / "images"
    if job.images is None or (folder.resolve() == job.images.resolve() and not job.blur_faces):
        return None
    return folder


def _with_safe_names(labels: Labels, job: Conversion) -> Labels:
    """`labels` with image names that stay inside any folder, and stay apart."""
    images = []
    for image in labels.images:
        path = PureWindowsPath(image.file_name)
        parts = [part for part in path.parts[bool(path.anchor) :] if part.strip(". ")]
        name = re.sub(r"[:\x00-\x1f]", "_", "/".join(parts))
        images.append(replace(image, file_name=name or "_"))
    paths = [PurePosixPath(image.file_name.casefold()) for image in images]
    counts = Counter(path.with_suffix("") if job.to == "yolo" else path for path in paths)
    if twins := [path for path, count in counts.items() if count > 1]:
        raise InputError(f"{job.source}: two images would be written as {twins[0]}; rename one")
    return replace(labels, images=tuple(images))


def _claim(
    folders: list[Path], files: Mapping[Path, bytes], originals: list[Path], job: Conversion
) -> None:
    labels = b"\0".join(path.name.encode() + content for path, content in files.items())
    settings = {
        "labels": hashlib.sha256(labels).hexdigest(),
        "images": text_digest("\0".join(map(fingerprint, originals))),
        "--blur-faces": job.blur_faces,
    }
    inputs = [*source_files(job.source), *originals]
    for folder in folders:  # a record each: `images` beside our `labels` may be the user's own
        record = folder.with_name(f".{folder.name}.converted.json")
        outputs = [glob.escape(folder.name)]
        claim_run(record, settings, outputs=outputs, overwrite=job.overwrite, inputs=inputs)


def _copy_images(originals: list[Path], labels: Labels, folder: Path, job: Conversion) -> None:
    # These load OpenCV, which a conversion of labels alone can do without.
    from mmposemask.labels.anonymise import anonymise
    from mmposemask.media import write_image

    work = zip(originals, labels.images, labels.rows_by_image(), strict=True)
    for original, entry, rows in tqdm(work, "images", len(originals), disable=None):
        target = folder / entry.file_name
        if target.exists():  # from an interrupted run of this same job
            continue
        if job.blur_faces:
            image = read_labelled_image(str(original), (entry.width, entry.height))
            write_image(target, anonymise(image, labels, rows))
        else:
            with whole_file(target) as scratch:
                scratch.write_bytes(original.read_bytes())
