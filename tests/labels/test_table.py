from mmposemask.labels import Labels, read_labels


def test_concatenate_keeps_each_person_on_their_image(document, saved):
    first = read_labels(saved(document))
    document["info"] = {"model_labelled": True, "model": "teacher"}
    document["images"][0]["file_name"] = "day3/a.jpg"
    document["annotations"] = [document["annotations"][1] | {"score": 0.5}]
    both = Labels.concatenate([first, read_labels(saved(document))])

    names = [both.images[index].file_name for index in both.image_index]
    assert names == ["day2/a.jpg", "day1/a.jpg", "day3/a.jpg"]
    assert len({image.id for image in both.images}) == 4
    assert (both.ids.tolist(), both.scores.tolist()) == ([1, 2, 3], [1, 1, 0.5])
    assert both.info == {"description": "generated", "model_labelled": True, "model": "teacher"}
