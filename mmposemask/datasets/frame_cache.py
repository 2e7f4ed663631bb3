"""Decoded pixels on disk, so that a frame is decoded once for all its people and all epochs."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from mmengine.logging import MMLogger, print_log

from mmposemask.labels import Labels
from mmposemask.labels.frames import read_labelled_image
from mmposemask.outputs import text_digest, whole_file

FOLDER = "frame_cache"  # in the run's `work_dir`
_LEFT_FREE = 10e9  # bytes of the disk, for checkpoints

Region = tuple[int, int, int, int]  # xyxy in whole pixels


def shared_regions(people: Labels, regions: np.ndarray) -> list[Region | None]:
    """For each image, the box around its people's `regions` (N, 4); None for one person or none."""
    return [
        (*regions[rows, :2].min(axis=0).tolist(), *regions[rows, 2:].max(axis=0).tolist())
        if len(rows) > 1
        else None
        for rows in people.rows_by_image()
    ]


@dataclass
class FrameCache:
    """One raw file a frame, which every worker and rank maps into memory.

    Neighbours' regions overlap many times over, so a frame stores them once, as one box. Nothing
    is resampled or compressed. A full cache keeps what it has: with shuffled samples, evicting
    would cost writes and gain no hits.
    """

    folder: Path
    limit: float  # bytes
    _is_full: bool = False

    @classmethod
    def of_current_run(cls, limit: float) -> "FrameCache | None":
        """A transform cannot see its `Runner`, but that logs to `work_dir/<time>/<time>.log`."""
        log = MMLogger.get_current_instance().log_file
        return cls(Path(log).resolve().parents[1] / FOLDER, limit) if log and limit else None

    def read(self, path: str, size: tuple[int, int], region: Region) -> np.ndarray:
        """That region of the image. Writing to the result changes nothing for other readers."""
        left, top, right, bottom = region
        shape = bottom - top, right - left, 3
        file = self._file_for(path, size, region)
        with suppress(FileNotFoundError, ValueError):  # not there yet, or cut short by a crash
            return np.asarray(np.memmap(file, np.uint8, "c", shape=shape))
        pixels = read_labelled_image(path, size)[top:bottom, left:right]
        if not self._is_full:
            self._store(file, pixels)
        return pixels

    def _file_for(self, path: str, size: tuple[int, int], region: Region) -> Path:
        stat = Path(path).stat()
        version = stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, *size, *region
        return self.folder / f"{text_digest(path)}-{text_digest(repr(version))}"

    def _store(self, file: Path, pixels: np.ndarray) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        frame, used = file.name.partition("-")[0], 0
        for entry in os.scandir(self.folder):
            with suppress(FileNotFoundError):  # other workers are renaming and deleting too
                if entry.name.startswith(frame) and entry.name != file.name:
                    Path(entry).unlink()  # of an earlier image, or of earlier labels
                else:
                    used += entry.stat().st_size
        room = min(self.limit - used, shutil.disk_usage(self.folder).free - _LEFT_FREE)
        if pixels.nbytes > room:
            self._is_full = True
            print_log(
                f"{self.folder} is full at {used / 1e9:.1f} GB, so other frames are decoded for "
                "each person; raise the loader's cache_gb, or free some disk",
                logger="current",
            )
            return
        with whole_file(file, shared=True) as scratch:
            scratch.write_bytes(np.ascontiguousarray(pixels).data)
