import sys
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from mmposemask.compat import STACK, require_stack
from mmposemask.compat.stack import REQUIREMENTS
from mmposemask.errors import InputError

LITE = Path(__file__).parents[2] / "requirements" / "lite.txt"


def test_missing_parts_are_named_with_one_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "mmdet", None)
    monkeypatch.setitem(sys.modules, "mmpretrain", None)
    with pytest.raises(InputError) as raised:
        require_stack()
    assert str(raised.value) == (
        "missing mmdet, mmpretrain; run: pip install mmdet==3.3.0 mmpretrain==1.2.0"
    )


@pytest.mark.parametrize(
    ("part", "failure", "remedy"),
    [
        ("cv2", "ImportError('libGL.so.1: cannot open\\nshared object')", "opencv-python-headless"),
        ("mmdet", "AssertionError('MMCV==2.2.0 is used but incompatible')", "mmcv-lite==2.1.0"),
        ("torchvision", "RuntimeError('operator torchvision::nms')", "reinstall torch torchvision"),
    ],
)
def test_a_broken_part_is_one_line_with_its_cure(tmp_path, monkeypatch, part, failure, remedy):
    (tmp_path / f"{part}.py").write_text(f"raise {failure}")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, part, raising=False)
    with pytest.raises(InputError, match=f"^{part} does not import .*; run: pip .*{remedy}$"):
        require_stack([part])


def test_the_advice_asks_for_the_versions_of_the_lite_extra():
    lines = [line for line in LITE.read_text().splitlines() if line and line[0] != "#"]
    lite = {Requirement(line.split(";")[0]) for line in lines}
    advised = {Requirement(name) for part in {*STACK, "mim"} for name in REQUIREMENTS[part]}
    assert advised - lite == {Requirement("opencv-python")}  # which MMEngine brings
