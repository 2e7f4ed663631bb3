from mmposemask.labels import read_labels


def rect(left, top, right, bottom):
    return {"tl": {"x": left, "y": top}, "br": {"x": right, "y": bottom}}


def test_people_are_full_bodies_and_the_rest_is_ignored(saved):
    rects = {"head": rect(0, 0, 0.125, 0.125), "full body": rect(0, 0.25, 0.5, 1)}
    objects = [
        {"category": "person", "rects": rects},
        {"category": "crowd", "rect": rect(0, 0, 1, 1)},
    ]
    frame = {"image id": 31, "image size": {"height": 80, "width": 200}, "objects list": objects}
    labels = read_labels(saved({"01_Hall\\a.jpg": frame}))
    assert (labels.images[0].id, labels.images[0].file_name) == (31, "01_Hall/a.jpg")
    assert labels.boxes.tolist() == [[0, 20, 100, 80], [0, 0, 200, 80]]
    assert labels.is_crowd.tolist() == [False, True]
