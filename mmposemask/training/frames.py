"""Sample the frames of videos that are most worth labelling, or learning from."""

import json
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from mmposemask.labels import ImageEntry, Labels, read_labels, write_labels
from mmposemask.labels.origins import frame_name
from mmposemask.media import VideoReader, image_size, read_image, write_image
from mmposemask.media.variety import varied_frames
from mmposemask.outputs import claim_run, fingerprint, write_result
from mmposemask.poses import Poses
from mmposemask.seating.consent import blank_zones, zone_record
from mmposemask.seating.plan import SeatPlan

INDEX, IMAGES = "frames.json", "images"
_RECORD, _CANDIDATES = "frames.settings.json", ".candidates"
_CANDIDATES_A_FRAME, _LEAST_CANDIDATES = 4, 64
_RANKED_A_FRAME = 3
_COMPARED_AT_ONCE = 1024  # bounds memory, and keeps time linear in the count


@dataclass(frozen=True)
class Ranking:
    """Prefers the frames to which `unsureness` gives most."""

    unsureness: Callable[[Path], float]
    settings: Mapping[str, Any]  # what tells it from another ranking


@dataclass(frozen=True)
class _Video:
    tag: str  # safe in a file name, and different for two videos of one name
    reader: VideoReader


@dataclass(frozen=True)
class _Candidate:
    path: Path
    extra: Mapping[str, Any]  # for its image entry


def sample_frames(
    videos: Sequence[Path],
    out: Path,
    count: int,
    *,
    ranking: Ranking | None = None,
    seats: SeatPlan | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Write `count` varied frames to `out/images`, and a COCO file of them; returns their paths.

    Videos share the count by their length, and may hold fewer. The no-consent zones of `seats`
    are blanked before a frame is written or ranked. The same call resumes.
    """
    opened = _open(videos, seats)
    settings = {
        "videos": [video.tag for video in opened],
        "count": count,
        "ranking": ranking and ranking.settings,
        "no_consent_zones": zone_record(seats),
    }
    outputs = INDEX, f"{IMAGES}/*_*[0-9]ms.jpg", _CANDIDATES
    claim_run(out / _RECORD, settings, outputs=outputs, inputs=videos, overwrite=overwrite)
    if not (out / INDEX).exists():
        quotas = _quotas(opened, count * _RANKED_A_FRAME if ranking else count)
        chosen = [
            candidate
            for video, quota in zip(opened, quotas, strict=True)
            if quota
            for candidate in _varied(_candidates(video, quota, seats, out / _CANDIDATES), quota)
        ]
        _write(_most_unsure(chosen, count, ranking) if ranking else chosen, out)
    shutil.rmtree(out / _CANDIDATES, ignore_errors=True)
    return [out / IMAGES / image.file_name for image in read_labels(out / INDEX).images]


def _open(paths: Sequence[Path], seats: SeatPlan | None) -> list[_Video]:
    """Each different video once."""
    by_content: dict[str, _Video] = {}
    for path in tqdm(paths, "Opening videos", leave=False, disable=None):
        reader, digest = VideoReader(path), fingerprint(path)[-8:]
        if seats:
            seats.require_size(next(iter(reader)).image.shape[1::-1], path)
        stem = re.sub(r"\W+", "-", path.stem)[:48].strip("-") or "video"
        by_content.setdefault(digest, _Video(f"{stem}-{digest}", reader))
    return list(by_content.values())


def _quotas(videos: Sequence[_Video], count: int) -> list[int]:
    """One frame from each video, and the rest by length, up to all that it has."""
    frames = np.array([len(video.reader.times) for video in videos])
    lengths = np.array([video.reader.times[-1] for video in videos]) + 1e-3
    quotas = np.zeros(len(videos), int)
    for _ in range(min(count, frames.sum())):
        quotas[np.where(quotas < frames, lengths / (quotas + 1e-12), -1).argmax()] += 1
    return quotas.tolist()


def _candidates(
    video: _Video, quota: int, seats: SeatPlan | None, folder: Path
) -> list[_Candidate]:
    """Evenly spread frames, kept on disk so that memory stays small and a rerun resumes."""
    reader = video.reader
    wanted = max(_CANDIDATES_A_FRAME * quota, _LEAST_CANDIDATES)
    pool = reader.key_frames  # far cheaper to decode, if there are enough to choose from
    if 2 * len(pool) < wanted:
        pool = np.arange(len(reader.times))
    indices = pool[np.linspace(0, len(pool) - 1, min(wanted, len(pool))).round().astype(int)]
    found = {}
    for index, time in zip(indices.tolist(), reader.times[indices].tolist(), strict=True):
        extra = {"video": video.tag, "video_file": reader.path.name, "frame": index}
        path = folder / frame_name(video.tag, time)
        found[index] = _Candidate(path, extra | {"time": round(time, 3)})
    if missing := [index for index, each in found.items() if not each.path.exists()]:
        done = len(found) - len(missing)
        frames = reader.frames_at(missing)
        for frame in tqdm(frames, video.tag, len(found), initial=done, unit="frame", disable=None):
            image = blank_zones(frame.image, seats) if seats else frame.image
            write_image(found[frame.index].path, image)
    reader.log_damage()
    return [each for each in found.values() if each.path.exists()]


def _varied(candidates: list[_Candidate], quota: int) -> list[_Candidate]:
    chosen: list[_Candidate] = []
    for start in range(0, len(candidates), _COMPARED_AT_ONCE):
        stretch = candidates[start : start + _COMPARED_AT_ONCE]
        if due := quota * (start + len(stretch)) // len(candidates) - len(chosen):
            images = (read_image(each.path) for each in stretch)
            shown = tqdm(images, "Comparing", len(stretch), leave=False, disable=None)
            chosen += [stretch[position] for position in varied_frames(shown, due)]
    return chosen


def _most_unsure(candidates: list[_Candidate], count: int, ranking: Ranking) -> list[_Candidate]:
    scored = []
    for candidate in tqdm(candidates, "Ranking", unit="frame", disable=None):
        kept = candidate.path.with_suffix(".json")
        if not kept.exists():
            value = round(ranking.unsureness(candidate.path), 4)
            write_result(kept, json.dumps(value).encode(), overwrite=True)
        extra = {**candidate.extra, "unsure": json.loads(kept.read_bytes())}
        scored.append(replace(candidate, extra=extra))
    return sorted(scored, key=lambda each: -each.extra["unsure"])[:count]


def _write(chosen: list[_Candidate], out: Path) -> None:
    entries = []
    for number, each in enumerate(chosen, start=1):
        write_result(out / IMAGES / each.path.name, each.path.read_bytes(), overwrite=True)
        entries.append(ImageEntry(number, each.path.name, *image_size(each.path), each.extra))
    write_labels(Labels.from_poses((entry, Poses.empty()) for entry in entries), out / INDEX)
