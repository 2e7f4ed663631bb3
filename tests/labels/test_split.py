import errno
import re
import shutil
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import pytest

from mmposemask.cli.main import main
from mmposemask.errors import InputError
from mmposemask.labels import ImageEntry, Labels, read_labels, write_labels
from mmposemask.labels.check import check_labels
from mmposemask.labels.origins import frame_name
from mmposemask.labels.split import split_labels
from mmposemask.poses import Poses

SHARES = {"train": 0.6, "val": 0.2, "test": 0.2}
ONE = Poses(np.full((1, 17, 2), 20.0), np.ones((1, 17)), np.array([[9.0, 9, 30, 50]]), np.ones(1))


def labelled(names, extras=None, unrelated=False):
    entries = [
        ImageEntry(100 + i, name, 64 + i * unrelated, 64, extras[i] if extras else {})
        for i, name in enumerate(names)
    ]
    return Labels.from_poses([(entry, ONE) for entry in entries], info={"year": 2024})


def names_in(split):
    return [[image.file_name for image in part.images] for part in split.parts.values()]


def test_rooms_come_before_videos_and_ids_and_info_stay():
    extras = [{"room": i % 5, "video": f"v{i % 10}"} for i in range(40)]
    labels = labelled([f"{i}.jpg" for i in range(40)], extras)
    split = split_labels(labels, None, SHARES)
    rooms = [{image.extra["room"] for image in part.images} for part in split.parts.values()]
    assert [len(each) for each in rooms] == [3, 1, 1]
    assert "by room" in split.method
    for part in split.parts.values():
        assert part.info == labels.info
        assert [part.images[i].id for i in part.image_index] == (part.ids + 99).tolist()


@pytest.mark.parametrize(
    "pattern",
    [
        "{video}/frame_{n:06d}.PNG",
        "{video}/{n}.jpg",
        "{video}_{n:06d}.jpg",
        "{video}_{n:08d}ms.jpg",
        "{video}_mp4-{n:04d}_jpg.rf.{n:032x}.jpg",
    ],
)
def test_videos_are_known_by_name(pattern):
    names = [pattern.format(video=video, n=n) for video in "abcde" for n in range(8)]
    split = split_labels(labelled(names), None, SHARES)
    assert [len({name[0] for name in part}) for part in names_in(split)] == [3, 1, 1]
    assert [len(part) for part in names_in(split)] == [24, 8, 8]


def test_one_video_is_cut_into_blocks_with_gaps(tmp_path):
    seconds = np.random.default_rng(0).permutation(50).tolist()
    split = split_labels(labelled([frame_name("v", time) for time in seconds]), None, SHARES)
    blocks = range(29), range(30, 39), range(40, 50)
    assert [sorted(part) for part in names_in(split)] == [
        [frame_name("v", time) for time in block] for block in blocks
    ]
    for name, part in split.parts.items():
        write_labels(part, tmp_path / f"{name}.json")
    assert check_labels(sorted(tmp_path.iterdir())) == []


def test_two_videos_are_each_cut_in_the_order_of_their_numbers():
    names = [f"{video}/{n}.jpg" for video in "ab" for n in range(5, 15)]
    _, val, test = names_in(split_labels(labelled(names), None, SHARES))
    assert val == ["a/11.jpg", "a/12.jpg", "b/11.jpg", "b/12.jpg"]
    assert test == ["a/13.jpg", "a/14.jpg", "b/13.jpg", "b/14.jpg"]


def test_unrelated_photos_are_shuffled_by_the_seed():
    labels = labelled([f"{n:012d}.jpg" for n in range(50)], unrelated=True)
    first, again, other = (names_in(split_labels(labels, None, SHARES, seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert [len(part) for part in first] == [30, 10, 10]


@pytest.mark.parametrize("unrelated", [True, False])
def test_the_same_photo_under_two_names_stays_together(tmp_path, unrelated):
    rng = np.random.default_rng(0)
    for n in range(10):
        cv2.imwrite(str(tmp_path / f"{n}.png"), rng.integers(0, 255, (64, 64), np.uint8))
        shutil.copy(tmp_path / f"{n}.png", tmp_path / f"{n + 10}.png")
    labels = labelled([f"{n}.png" for n in range(20)], unrelated=unrelated)
    parts = names_in(split_labels(labels, tmp_path, SHARES))
    assert [len({int(name[:-4]) % 10 for name in part}) for part in parts] == [6, 2, 2]


def test_every_part_has_poses_or_the_error_says_why():
    labels = labelled([f"v_{n}.jpg" for n in range(20)])
    split = split_labels(labels[:3], None, {"train": 0.98, "val": 0.01, "test": 0.01})
    assert [len(part) for part in split.parts.values()] == [1, 1, 1]
    with pytest.raises(InputError, match="only 2 different images"):
        split_labels(labels[:2], None, SHARES)


def test_the_command_never_mixes_two_splits(tmp_path):
    write_labels(labelled([f"v_{n}.jpg" for n in range(20)]), tmp_path / "all.json")
    out = tmp_path / "out"
    command = ["data", "split", str(tmp_path / "all.json"), "--out", str(out)]
    assert main(command) == main(command) == 0
    assert main([*command, "--splits", "9", "1", "0"]) == 2
    assert len(read_labels(out / "train.json")) == 16
    assert main([*command, "--splits", "9", "1", "0", "--overwrite"]) == 0
    assert sorted(path.name for path in out.iterdir()) == ["train.json", "val.json"]
    assert main(["data", "split", str(out / "train.json"), "--out", str(out), "--overwrite"]) == 2
    assert main([*command, "--splits", "1", "-1", "1", "--overwrite"]) == 2


def test_labels_that_were_given_by_their_folder_are_not_replaced(tmp_path):
    write_labels(labelled([f"v_{n}.jpg" for n in range(20)]), tmp_path / "train.json")
    assert main(["data", "split", str(tmp_path), "--out", str(tmp_path), "--overwrite"]) == 2
    assert len(read_labels(tmp_path / "train.json")) == 20


def test_a_full_disk_leaves_the_earlier_split(tmp_path, monkeypatch):
    write_labels(labelled([f"v_{n}.jpg" for n in range(20)]), tmp_path / "all.json")
    command = ["data", "split", str(tmp_path / "all.json"), "--out", str(tmp_path), "--overwrite"]
    assert main(command) == 0
    before, room = {path: path.read_bytes() for path in tmp_path.iterdir()}, [Path.write_bytes]

    def write_bytes(path, content):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()(path, content)

    monkeypatch.setattr(Path, "write_bytes", write_bytes)
    assert main([*command, "--splits", "1", "1", "1"]) == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("seed", range(40))
def test_the_parts_are_disjoint_and_whole_and_share_no_scene(seed):
    rng = np.random.default_rng(seed)
    rooms, step = rng.choice([0, 2, 6]), rng.choice([0.5, 3])
    extras = [
        {"video": f"v{video}", "time": step * frame} | ({"room": video % rooms} if rooms else {})
        for video in range(rng.choice([1, 2, 4, 12]))
        for frame in range(rng.integers(10, 40))
    ]
    extras = [extras[index] for index in rng.permutation(len(extras))]
    labels = labelled([f"{index}.jpg" for index in range(len(extras))], extras)
    labels = labels[rng.random(len(labels)) < 0.8]
    shares = dict(zip(SHARES, rng.dirichlet([6, 3, 3]), strict=True))
    split = split_labels(labels, None, shares, seed)

    parts = split.parts.values()
    ids = [image.id for part in parts for image in part.images]
    gaps = re.search(r"(\d+) frames are left out", split.method)
    assert len(set(ids)) == len(ids) == len(extras) - (int(gaps[1]) if gaps else 0)
    for part in parts:
        own = {image.id for image in part.images}
        assert part.ids.tolist() == [id_ for id_ in labels.ids if id_ + 99 in own] != []
    unit = "room" if "by room" in split.method else "video"
    for scene in {each[unit] for each in extras}:
        times = [[i.extra["time"] for i in part.images if i.extra[unit] == scene] for part in parts]
        times = [each for each in times if each]
        if "by blocks" in split.method:
            assert all(max(earlier) < min(later) for earlier, later in pairwise(times))
        else:
            assert len(times) == 1


def test_an_image_that_cannot_be_compared_is_refused(tmp_path):
    (tmp_path / "0.png").touch()
    with pytest.raises(InputError, match=r"0\.png"):
        split_labels(labelled([f"{n}.png" for n in range(5)]), tmp_path, SHARES)
