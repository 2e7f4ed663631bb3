"""The first stage: a keypoint template from the user's labels."""

from pathlib import Path

from mmposemask.errors import InputError
from mmposemask.labels import read_labels
from mmposemask.masking.template import KeypointTemplate
from mmposemask.outputs import write_result
from mmposemask.reports.template_plot import plot_template


def make_template(
    labels: Path, out: Path, *, images: Path | None = None, overwrite: bool = False
) -> Path:
    """Write the template to `out` and its picture beside it. Returns the picture's path."""
    if out.suffix.lower() != ".json":
        raise InputError(f"{out}: end the template's name with .json")
    if out.resolve() == labels.resolve():
        raise InputError(f"{out}: is the label file; choose another --out")
    template = KeypointTemplate.from_labels(
        read_labels(labels, images=images).require_poses(labels), labels.name
    )
    picture = out.with_suffix(".png")
    write_result(out, template.to_json().encode(), overwrite=overwrite)
    write_result(picture, plot_template(template.weights, template.source), overwrite=overwrite)
    return picture
