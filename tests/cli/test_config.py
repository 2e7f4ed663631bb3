import sys

import pytest
from mmengine import Config

from mmposemask.cli.main import main
from mmposemask.config_files import find_config

DETECTOR = "cascade-rcnn_convnext-l_classpose"


def test_every_listed_name_finds_a_config_of_its_own(capsys):
    assert main(["config"]) == 0
    names = capsys.readouterr().out.split()
    assert f"detector/{DETECTOR}" in names
    assert not any("_base_" in name for name in names)
    assert len({find_config(name) for name in names}) == len(names)


@pytest.mark.parametrize(
    "name", [DETECTOR, "sidecar_vit-b_classpose-256x192.py", "pretrain/posemask-mae_vit-b_coco"]
)
def test_a_copy_stands_alone_with_the_same_settings(tmp_path, name):
    copy = tmp_path / "mine.py"
    assert main(["config", name, "--out", str(copy)]) == 0
    copied, original = Config.fromfile(copy), Config.fromfile(find_config(name))
    assert "_base_ =" not in copy.read_text()
    assert {"model", "train_dataloader", "custom_imports", "default_scope"} <= set(copied)
    assert "train_pipeline" not in copied  # editing it would change nothing
    assert all(copied[key] == original[key] for key in copied)


def test_an_edited_copy_is_replaced_only_on_request(tmp_path):
    copy = tmp_path / "mine.py"
    copy.write_text("edited = True")
    assert main(["config", DETECTOR, "--out", str(copy)]) == 2
    assert copy.read_text() == "edited = True"
    assert main(["config", DETECTOR, "--out", str(copy), "--overwrite"]) == 0


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["vitpose"], "`mmposemask config` lists them"),
        (["--out", "mine.py"], "config NAME --out FILE.py"),
        ([DETECTOR, "--out", "mine.txt"], "config NAME --out FILE.py"),
    ],
)
def test_mistakes_name_the_remedy(capsys, arguments, remedy):
    assert main(["config", *arguments]) == 2
    assert remedy in capsys.readouterr().err


@pytest.mark.parametrize("arguments", [["config", DETECTOR], ["demo"]])
def test_a_command_that_needs_a_missing_part_says_so(capsys, monkeypatch, arguments):
    monkeypatch.setitem(sys.modules, "mmdet", None)
    assert main(arguments) == 2
    assert capsys.readouterr().err == "mmposemask: missing mmdet; run: pip install mmdet==3.3.0\n"
