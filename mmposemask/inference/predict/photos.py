"""Poses of images, as one COCO dataset."""

from collections.abc import Iterator, Sequence

import numpy as np
from tqdm import tqdm

from mmposemask.errors import InputError
from mmposemask.inference.predict.inputs import Source
from mmposemask.inference.predict.labelled import LabelledPhotos
from mmposemask.inference.predict.layout import DATASET, DRAWN_FOLDERS, IMAGES_RECORD, JOURNAL
from mmposemask.inference.predict.lines import Line, Photo, append_line, damaged_line, read_lines
from mmposemask.inference.predict.run import Run
from mmposemask.inference.prefetch import prefetched
from mmposemask.labels import ImageEntry, Labels, encode_labels
from mmposemask.media import IMAGE_SUFFIXES, write_image
from mmposemask.outputs import claim_run, fingerprint, own_file
from mmposemask.reports.counts import counted


def predict_photos(run: Run, sources: Sequence[Source], labelled: LabelledPhotos | None) -> None:
    """Write `poses.json`, and the pictures if asked. Images that are done are not run again."""
    record = {**run.record, "boxes": labelled and labelled.fingerprint}
    pictures = [f"{d}/**/*{suffix}" for d in DRAWN_FOLDERS for suffix in IMAGE_SUFFIXES]
    outputs = [DATASET, JOURNAL, *pictures]
    inputs = [labelled.path] if labelled else []
    claim_run(
        run.out / IMAGES_RECORD, record, outputs=outputs, inputs=inputs, overwrite=run.overwrite
    )

    done = _done_before(run, sources)
    pending = [source for source in sources if _name(source) not in done]
    try:
        with tqdm(desc="Images", total=len(sources), initial=len(done), unit="image") as bar:
            frames = prefetched(_decoded(run, pending, bar), ahead=1)
            for (source, photo, image), poses in run.pipeline.map(frames):
                line = Line.of(poses, photo)
                append_line(run.out / JOURNAL, line)
                done[_name(source)] = line
                _draw(run, source, line, image)
                bar.update()
    finally:  # after Ctrl-C too
        _write_dataset(run, [done[_name(source)] for source in sources if _name(source) in done])
    if run.drawing and done:
        for source in sources:  # those that an earlier run did not draw
            if _name(source) in done:
                _draw(run, source, done[_name(source)], None)
        run.written.append(f"{run.out / run.drawing.folder}: the pictures")


def _name(source: Source) -> str:
    """What the dataset calls a photo."""
    return source.labelled.file_name if source.labelled else source.name


def _done_before(run: Run, sources: Sequence[Source]) -> dict[str, Line]:
    paths = {_name(source): source.path for source in sources}
    done = {}
    for number, line in enumerate(read_lines(run.out / JOURNAL), start=1):
        if not line.photo:
            raise damaged_line(run.out / JOURNAL, number, "it names no photo")
        name = line.photo.name
        if name not in paths or fingerprint(paths[name]) != line.photo.fingerprint:
            raise InputError(
                f"{run.out}: holds the poses of {name}, which has changed or is no input now; "
                "choose a new --out or add --overwrite"
            )
        done[name] = line
    return done


def _decoded(
    run: Run, sources: Sequence[Source], bar: tqdm
) -> Iterator[tuple[tuple[Source, Photo, np.ndarray], np.ndarray, np.ndarray | None]]:
    for source in sources:
        entry, path = source.labelled, source.path
        try:
            image = source.read_photo()
            width, height = run.frame_size(image, path)
        except InputError as error:
            run.skip(error)
            bar.update()
            continue
        photo = Photo(_name(source), fingerprint(path), entry.id if entry else None, width, height)
        yield (source, photo, image), image, source.boxes


def _draw(run: Run, source: Source, line: Line, image: np.ndarray | None) -> None:
    if not run.drawing:
        return
    name = source.name  # from the file system: a label file's could lead outside the folder
    path = (
        run.out / run.drawing.folder / (name if name.endswith((".jpg", ".png")) else f"{name}.jpg")
    )
    if image is not None or not path.exists():
        image = source.read_photo() if image is None else image
        write_image(path, run.drawing(image, line.poses(run.pipeline.skeleton), run.pipeline.seats))


def _write_dataset(run: Run, lines: Sequence[Line]) -> None:
    frames = []
    for number, line in enumerate(lines, start=1):
        photo = line.photo
        assert photo
        image = ImageEntry(
            number if photo.id is None else photo.id, photo.name, photo.width, photo.height
        )
        frames.append((image, line.poses(run.pipeline.skeleton)))
    if frames:
        info = {
            "description": "Model-labelled",
            "model_labelled": True,
            "model": run.record["pose"],
        }
        labels = Labels.from_poses(frames, info=info)
        with own_file(run.out / DATASET, overwrite=run.overwrite) as scratch:
            scratch.write_bytes(encode_labels(labels))
        found = f"{counted(len(labels), 'person')} in {counted(len(frames), 'image')}"
        run.written.append(f"{run.out / DATASET}: {found}")
