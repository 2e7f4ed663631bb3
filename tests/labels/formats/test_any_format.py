"""Random people, written as each tool writes them, in any order, come back as they were."""

import json
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np
import pytest
import yaml
from PIL import Image

from mmposemask.cli.main import main
from mmposemask.labels import read_labels
from mmposemask.skeleton import COCO

SPELLINGS = (
    str,
    str.upper,
    lambda name: name.title().replace("_", " "),
    lambda n: n.replace("_", "-"),
)


def random_frames(rng, folder):
    """{image name: (size, [(xyxy, (17, 3) joints)])}, with overlapping people and bare boxes."""
    frames = {}
    for index in rng.permutation(4):
        size, people = rng.integers(100, 400, 2), []
        for person in range(rng.integers(not frames, 6)):
            low, high = rng.uniform(0.01, 0.4, 2) * size, rng.uniform(0.6, 1, 2) * size
            flags = rng.integers(0, 3, (17, 1)) * (person == 0 or rng.random() < 0.8)
            joints = np.hstack([rng.uniform(low, high, (17, 2)) * (flags > 0), flags])
            people.append(([*low.tolist(), *high.tolist()], joints))
        frames[f"élève {index}.png"] = size.tolist(), people
        Image.new("L", tuple(size)).save(folder / f"élève {index}.png")
    return frames


def as_coco(frames, names, order, rng, folder):
    ids, category = rng.choice(99, len(frames), replace=False).tolist(), int(rng.integers(5))
    images, annotations = [], []
    for id_, (name, ((width, height), people)) in zip(ids, frames.items(), strict=True):
        images.append({"id": id_, "file_name": name, "width": width, "height": height})
        for (left, top, right, bottom), joints in people:
            person = {"id": int(rng.integers(50)), "image_id": id_, "category_id": category}
            box = [left, top, right - left, bottom - top]
            annotations.append(person | {"bbox": box, "keypoints": joints[order].ravel().tolist()})
    rng.shuffle(annotations)
    categories = [{"id": category, "name": "pupil", "keypoints": [names[j] for j in order]}]
    document = {"images": images, "annotations": annotations, "categories": categories}
    (folder / "labels.json").write_text(json.dumps(document))


def as_cvat(frames, names, order, rng, folder):
    root = Element("annotations")
    declared = SubElement(SubElement(SubElement(root, "meta"), "job"), "labels")
    for joint in order:
        label = SubElement(declared, "label")
        SubElement(label, "name").text, SubElement(label, "parent").text = names[joint], "body"
    for name, ((width, height), people) in frames.items():
        shapes = []
        for group, (box, joints) in enumerate(people, 1):
            corners = dict(zip(("xtl", "ytl", "xbr", "ybr"), map(str, box), strict=True))
            shapes.append(Element("box", corners, label="person", group_id=str(group)))
            shapes.append(Element("skeleton", label="body", group_id=str(group)))
            for joint in rng.permutation(17):
                x, y, flag = joints[joint]
                state = {"outside": str(int(flag == 0)), "occluded": str(int(flag == 1))}
                SubElement(shapes[-1], "points", state, label=names[joint], points=f"{x},{y}")
        image = SubElement(root, "image", name=name, width=str(width), height=str(height))
        image.extend(shapes[index] for index in rng.permutation(len(shapes)))
    ElementTree(root).write(folder / "annotations.xml", "utf-8")


def as_labelme(frames, names, order, rng, folder):
    for name, ((width, height), people) in frames.items():
        shapes = []
        for group, (box, joints) in enumerate(people):
            shapes.append({"label": "person", "points": [box[2:], box[:2]], "group_id": group})
            for joint, (x, y, flag) in zip(names, joints.tolist(), strict=True):
                point = {"label": joint, "points": [[x, y]], "group_id": group}
                shapes += [point | {"flags": {"occluded": flag == 1}}] if flag else []
        rng.shuffle(shapes)
        file = {"shapes": shapes, "imagePath": name, "imageWidth": width, "imageHeight": height}
        (folder / name).with_suffix(".json").write_text(json.dumps(file))


def as_yolo(frames, names, order, rng, folder):
    for name, (size, people) in frames.items():
        rows = []
        for box, joints in people:
            low, high = np.reshape(box, (2, 2)) / size
            rows.append([0, *(low + high) / 2, *(high - low), *(joints[order] / [*size, 1]).flat])
        np.savetxt((folder / name).with_suffix(".txt"), rows, "%.9g")
    description = {"train": ".", "kpt_shape": [17, 3], "kpt_names": {0: [names[j] for j in order]}}
    (folder / "data.yaml").write_text(yaml.safe_dump(description))


def assert_same(labels, frames):
    assert sorted(image.file_name.rpartition("/")[2] for image in labels.images) == sorted(frames)
    for image, rows in zip(labels.images, labels.rows_by_image(), strict=True):
        size, people = frames[image.file_name.rpartition("/")[2]]
        assert ([image.width, image.height], len(rows)) == (size, len(people))
        for box, joints in people:
            (row,) = rows[np.abs(labels.boxes[rows] - box).max(axis=1) < 0.01]
            found = np.column_stack([labels.keypoints[row], labels.visibility[row]])
            np.testing.assert_allclose(found, joints, atol=0.01)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("write", [as_coco, as_cvat, as_labelme, as_yolo])
def test_every_format_reads_and_converts_to_the_same_people(tmp_path, write, seed):
    rng, source = np.random.default_rng(seed), tmp_path / "source"
    source.mkdir()
    frames = random_frames(rng, source)
    names = [SPELLINGS[rng.integers(4)](name) for name in COCO.names]
    write(frames, names, rng.permutation(17), rng, source)
    assert_same(read_labels(source, COCO), frames)
    for name, to in ("coco.json", "coco"), ("yolo", "yolo"):
        out = str(tmp_path / name)
        assert main(["data", "convert", str(source), out, "--to", to, "--images", str(source)]) == 0
        assert_same(read_labels(out, COCO), frames)
