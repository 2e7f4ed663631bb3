"""Poses of a video, a line a frame."""

import glob
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from mmposemask.errors import InputError
from mmposemask.inference.predict.inputs import Source
from mmposemask.inference.predict.layout import (
    DRAWN_FOLDERS,
    POSES_SUFFIX,
    RECORD_SUFFIX,
    unfinished_mark,
)
from mmposemask.inference.predict.lines import Line, append_line, damaged_line, read_lines
from mmposemask.inference.predict.run import Drawing, Run, Selection
from mmposemask.inference.prefetch import prefetched
from mmposemask.inference.tracking import Tracker
from mmposemask.media import Frame, VideoReader, write_video
from mmposemask.outputs import claim_run, fingerprint
from mmposemask.reports.counts import counted


def predict_video(run: Run, source: Source, selection: Selection) -> None:
    """Write `<name>.poses.jsonl`, and the drawn video if asked, from where a run stopped."""
    try:
        reader = VideoReader(source.path, **vars(selection))
        size = run.frame_size(next(iter(reader)).image, source.path)
    except InputError as error:
        run.skip(error)
        return
    path = run.out / f"{source.name}{POSES_SUFFIX}"
    record = {**run.record, "video": fingerprint(source.path), "size": size, **vars(selection)}
    outputs = [source.name + POSES_SUFFIX, *(f"{d}/{source.name}.mp4" for d in DRAWN_FOLDERS)]
    claim_run(
        run.out / f"{source.name}{RECORD_SUFFIX}",
        record,
        outputs=map(glob.escape, outputs),
        root=run.out,
        overwrite=run.overwrite,
    )

    if not path.exists():
        unfinished_mark(path).touch()
    tracker, done, last = _progress(path)
    frames = _readable(run, reader.frames(after=last if done else None))
    with tqdm(desc=source.name, total=len(reader), initial=done, unit="frame") as bar:
        for poses in run.pipeline.track(frames, tracker):
            append_line(path, Line.of(poses))
            done += 1
            bar.update()
    if unfinished_mark(path).exists():
        unfinished_mark(path).unlink()
    run.faults += reader.log_damage()
    if done:
        run.written.append(f"{path}: {counted(done, 'frame')}")
        if run.drawing:
            _draw(run, run.drawing, source, reader, path)


def _progress(path: Path) -> tuple[Tracker, int, int]:
    """The tracker as an earlier run left it, how many frames are done, and the last one's index."""
    tracker, done, last = Tracker(), 0, -1
    for line in read_lines(path):
        ids = [person.track_id for person in line.people]
        if line.frame is None or line.time is None or None in ids or line.frame <= last:
            raise damaged_line(path, done + 1, "it is not the next tracked frame")
        boxes = np.reshape([person.box for person in line.people], (-1, 4))
        tracker.replay(np.array(ids, int), boxes, line.time)
        done, last = done + 1, line.frame
    return tracker, done, last


def _readable(run: Run, frames: Iterator[Frame]) -> Iterator[Frame]:
    try:
        yield from frames
    except InputError as error:
        run.skip(error)


def _draw(run: Run, drawing: Drawing, source: Source, reader: VideoReader, poses: Path) -> None:
    """A second pass: an MP4 cannot be resumed, and this way it needs no inference to be redone."""
    path = run.out / drawing.folder / f"{source.name}.mp4"
    if not path.exists():
        lines = read_lines(poses)
        line = next(lines, None)
        with write_video(path) as video:
            frames = prefetched(reader, ahead=4)
            for frame in tqdm(
                frames, desc=f"Drawing {source.name}", total=len(reader), unit="frame"
            ):
                while line and (line.frame or 0) < frame.index:
                    line = next(lines, None)
                if line and line.frame == frame.index:  # never a frame whose faces are unknown
                    people = line.poses(run.pipeline.skeleton)
                    video.write(drawing(frame.image, people, run.pipeline.seats), frame.time)
    run.written.append(f"{path}: the drawn video")
