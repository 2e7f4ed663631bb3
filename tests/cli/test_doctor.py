import sys
from importlib.metadata import version

import torch

from mmposemask.cli.main import main


def test_it_lists_versions_device_and_repairs(capsys):
    assert main(["doctor"]) == 0
    rows = [line.split(maxsplit=1) for line in capsys.readouterr().out.splitlines()]
    assert ["mmpose", version("mmpose")] in rows
    assert (["repair", "checkpoints from a URL cannot run code"] in rows) == (
        torch.__version__ >= (2, 6)
    )
    assert "device" in dict(rows)


def test_it_reports_the_rest_and_the_command_when_a_part_is_missing(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "mmdet", None)
    assert main(["doctor"]) == 2
    printed = capsys.readouterr()
    assert version("mmpose") in printed.out
    assert printed.err == "mmposemask: missing mmdet; run: pip install mmdet==3.3.0\n"


def test_an_optional_part_is_only_a_hint(capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "mim", None)
    assert main(["doctor"]) == 0
    assert "pip install openmim" in capsys.readouterr().out


def test_the_parts_for_onnx_share_one_hint(capsys, monkeypatch):
    for part in ("onnxscript", "nncf"):
        monkeypatch.setitem(sys.modules, part, None)
    assert main(["doctor"]) == 0
    (hint,) = [line for line in capsys.readouterr().out.splitlines() if "'nncf>=" in line]
    assert "onnxscript" in hint.partition("pip install")[2]
