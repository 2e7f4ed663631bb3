"""The one reader of label files."""

from dataclasses import replace
from pathlib import Path

from mmposemask.boxes import body_areas
from mmposemask.labels.coco import parse_dataset, repair_areas
from mmposemask.labels.formats.recognise import load_as_coco
from mmposemask.labels.image_names import locate_images, require_folder
from mmposemask.labels.joint_boxes import grow_joint_boxes
from mmposemask.labels.joints import match_joints
from mmposemask.labels.schema import complaints_about, without_cycle_collection
from mmposemask.labels.table import Labels
from mmposemask.skeleton import Skeleton


@without_cycle_collection()
def read_labels(
    path: str | Path, skeleton: Skeleton | None = None, images: str | Path | None = None
) -> Labels:
    """The people of a COCO, CVAT XML, Labelme, YOLO-pose or PANDA file or folder.

    The joints are the file's, or those of `skeleton`, all of which the file must have. With
    `images`, each image found in that folder is named by its path there.

    A file of boxes, or of images alone, reads too: callers that need poses follow with
    `Labels.require_poses`.
    """
    folder = None if images is None else Path(images)
    require_folder(folder)
    with complaints_about(path):
        document, has_areas = load_as_coco(Path(path), skeleton, folder)
        labels = grow_joint_boxes(parse_dataset(document, skeleton), str(path))
        if has_areas:
            labels = repair_areas(labels, str(path))
        else:
            labels = replace(labels, areas=body_areas(labels.boxes))
        if folder is not None:
            labels = replace(labels, images=locate_images(labels.images, folder))
        return labels if skeleton is None else match_joints(labels, skeleton)
