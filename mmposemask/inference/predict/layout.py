"""The names of what `predict` writes into its folder."""

from pathlib import Path

DATASET = "poses.json"
JOURNAL = ".poses.progress.jsonl"  # the images that are done, from which the dataset is made
IMAGES_RECORD = "poses.settings.json"
INT8_MODEL, INT8_RECORD = "pose.int8.onnx", "pose.int8.settings.json"

# After a video's name.
POSES_SUFFIX = ".poses.jsonl"
RECORD_SUFFIX = ".poses.settings.json"

# Each style of drawing has its own folder, so that one never replaces or passes for another.
DRAWN_FOLDERS = BLURRED, UNBLURRED, SKELETONS = "drawn", "drawn-unblurred", "skeletons"


def unfinished_mark(poses: Path) -> Path:
    """A file that exists for as long as `predict` has more of a video to add to `poses`."""
    return poses.with_name(f".{poses.name}.unfinished")
