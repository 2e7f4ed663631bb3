import os

import pytest

from mmposemask.errors import InputError
from mmposemask.labels import read_labels
from mmposemask.labels.formats.xml_tree import MAX_XML_BYTES

META = """<meta><task><frame_filter>step=2</frame_filter><labels>
  <label><name>body</name><svg>&lt;line data-node-from="2" data-node-to="1"/&gt;
    &lt;circle data-node-id="1" data-label-name="Nose"/&gt;
    &lt;circle data-node-id="2" data-label-name="tail"/&gt;</svg></label>
  <label><name>Nose</name><parent>body</parent></label>
  <label><name>tail</name><parent>body</parent></label></labels>
  <original_size><width>640</width><height>480</height></original_size></task>
  <source>leçon.mp4</source></meta>"""


@pytest.fixture
def xml(tmp_path):
    def save(body):
        path = tmp_path / "annotations.XML"
        path.write_text(f"<annotations>{META}{body}</annotations>", "utf-8-sig", newline="\r\n")
        return path

    return save


def skeleton(x, on='label="body"', nose="", tail=""):
    return (
        f'<skeleton {on}><points label="tail" points="{x + 10},60" {tail}/>'
        f'<points label="Nose" points="{x},20" {nose}/></skeleton>'
    )


def box(left, right, on='label="person"'):
    return f'<box {on} xtl="{left}" ytl="10" xbr="{right}" ybr="70"/>'


def image(*shapes):
    return f'<image id="0" name="day 1\\a.JPG" width="640" height="480">{"".join(shapes)}</image>'


def test_skeletons_take_their_boxes_and_other_shapes_are_left(xml):
    shapes = (
        skeleton(100, 'label="body" group_id="4"', nose='occluded="1"'),
        box(50, 105, 'label="pupil" group_id="4"'),
        skeleton(200, tail='outside="1"'),
        box(190, 230),
        box(400, 450),
        box(0, 640, 'label="desk"'),
        '<polygon label="wall" points="1,2;3,4;5,6"/>',
    )
    labels = read_labels(xml(image(*shapes)))
    assert (labels.skeleton.names, labels.skeleton.limbs) == (("nose", "tail"), ((1, 0),))
    assert labels.images[0].file_name == "day 1/a.JPG"
    assert labels.boxes[:, ::2].tolist() == [[50, 105], [190, 230], [400, 450]]
    assert labels.visibility.tolist() == [[1, 2], [2, 0], [0, 0]]
    assert labels.keypoints[0].tolist() == [[100, 20], [110, 60]]


def test_a_turned_box_is_read_upright(xml):
    labels = read_labels(xml(image(box(90, 110, 'label="person" rotation="90"'))))
    assert labels.boxes[0] == pytest.approx([70, 30, 130, 50])


def test_a_track_is_filled_in_between_keyframes_until_it_leaves(xml):
    gone = skeleton(0, 'frame="6"', 'outside="1"', 'outside="1"')
    shapes = skeleton(100, 'frame="0"') + skeleton(140, 'frame="4"') + gone
    back = skeleton(300, 'frame="12"')
    labels = read_labels(xml(f'<track id="0" label="body">{shapes}{back}</track>'))
    assert labels.keypoints[:, 0, 0].tolist() == [100, 120, 140, 300]
    assert [each.extra["frame"] for each in labels.images] == [0, 2, 4, 12]
    assert labels.images[1].file_name == "frame_000002.png"
    assert labels.images[1].extra["video"] == "leçon.mp4"


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (image(skeleton(1).replace("1,20", "nan,20")), r"a\.JPG': .*NaN"),
        (image(skeleton(1).replace("tail", "paw")), "no joint 'paw'"),
        ('<image name="a.jpg"/>', "image 'a.jpg': .*missing"),
        ("<image>", "not whole, valid XML"),
        ("<a>" * 10**5, "32 levels"),
        ('<track label="person"><box frame="0"/><box frame="99999999"/></track>', "2,000,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named(xml, body, complaint):
    with pytest.raises(InputError, match=complaint):
        read_labels(xml(body))


def test_entities_and_huge_files_are_refused(tmp_path):
    path = tmp_path / "a.xml"
    path.write_text('<!DOCTYPE a [<!ENTITY x "y">]><annotations>&x;</annotations>')
    with pytest.raises(InputError, match="entity 'x'"):
        read_labels(path)
    os.truncate(path, MAX_XML_BYTES + 1)
    with pytest.raises(InputError, match="256 MiB"):
        read_labels(path)


@pytest.mark.parametrize(
    ("name", "visibility"),
    [
        ("images.xml", [[0, 2, 2, 2], [2, 2, 0, 2]]),
        ("video.xml", [[2, 2, 2, 2], [2, 2, 0, 2], [2, 2, 0, 2]]),
    ],
)
def test_real_exports(real_data, name, visibility):
    assert read_labels(real_data / "exports/cvat_xml" / name).visibility.tolist() == visibility


def test_points_that_name_no_joint_are_reported(xml, caplog):
    nose, chain = '<points label="nose" points="5,6"/>', '<points label="pose" points="1,2;3,4"/>'
    assert read_labels(xml(image(nose, chain))).visibility.sum() == 2
    assert "leaving out 1 `points` shapes" in caplog.text
    assert len(read_labels(xml(image(nose, chain, skeleton(9))))) == 1
    assert "leaving out 2 `points` shapes" in caplog.text


def test_a_video_exported_as_images_finds_its_frames(xml, tmp_path):
    path = xml(image(skeleton(9)).replace("day 1\\a.JPG", "frame_000007"))
    assert read_labels(path).images[0].file_name == "frame_000007.png"
    (tmp_path / "frame_000007.jpg").touch()
    assert read_labels(path, images=tmp_path).images[0].file_name == "frame_000007.jpg"


def test_a_frame_that_a_whole_track_leaves_out_gets_no_invented_pose(xml):
    shapes = [skeleton(9, f'frame="{frame}" keyframe="{int(frame == 0)}"') for frame in (0, 2, 6)]
    labels = read_labels(xml(f'<track id="0" label="body">{"".join(shapes)}</track>'))
    assert [each.extra["frame"] for each in labels.images] == [0, 2, 6]
