"""Every command, with each of its input files damaged, and with nowhere to write."""

import ctypes
import os
import re
import resource
import shutil
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

from mmposemask.cli.main import COMMANDS, main
from mmposemask.media import write_video
from mmposemask.synthetic import render_frame, write_classrooms

# The inputs to damage stand in braces.
LINES = {
    "predict photos": "predict images --boxes {labels.json} --pose {pose.pth} --draw --out out",
    "predict a photo": "predict {photo.jpg} --pose pose.pth --seats {seats.csv} --out out",
    "predict a video": "predict {video.mp4} --pose pose.pth --draw --table parquet --out out",
    "evaluate": "evaluate {labels.json} {second.json}",
    "data convert": "data convert {labels.json} out/labels.json",
    "data convert to yolo": "data convert labels.json out --to yolo --images images --blur-faces",
    "data split": "data split {labels.json} --splits 2 1 1 --out out",
    "data frames": "data frames {video.mp4} --count 2 --seats {seats.csv} --out out",
    "data merge": "data merge {labels.json} {second.json} --out out/merged.json",
    "data stats": "data stats {labels.json} --images images --out out/stats.html",
    "data clips": "data clips clips --out out/clips.pkl",
    "fit": "fit {labels.json} --images images --pose {pose.pth} --epochs 0.1 --out out",
    "compare": "compare {pose.pth} --data . --out out",
    "generate": "generate images --labels {labels.json} --seats {seats.csv} --count 3 "
    "--splits 1 0 0 --crop-width 100 200 --closest --out out",
    "actions": "actions {video.poses.jsonl} --seats {seats.csv} --coded {coded.csv} --out out",
    "seats": "seats {video.mp4} {seats.csv} --out out/seats.png",
    "template": "template {labels.json} --out out/template.json",
    "reconstruct": "reconstruct {labels.json} --images images --mae {mae.pth} --count 2 --out out",
    "export": "export --pose {pose.pth} --out out/model.onnx",
    "config": "config sidecar_tiny --out out/config.py",
    "demo": "demo --out out",
}
EXEMPT = {"data check", "doctor"}  # one lists a bad file as a finding, the other touches none
SLOW = {"demo", "export", "compare"}  # their own tests see them finish
if not find_spec("openvino"):
    del LINES["export"]
    EXEMPT.add("export")

INPUTS = [(name, file) for name, line in LINES.items() for file in re.findall(r"{(.+?)}", line)]
WRITERS = [name for name, line in LINES.items() if " out" in line]
DAMAGE = {
    # A video is cut within its index: later damage is skipped, and the rest is processed.
    "cut": lambda content: content[: 300 if b"ftyp" in content[:8] else len(content) // 2],
    "empty": lambda content: b"",
    "of another type": lambda content: b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n" + bytes(range(256)),
}
SEATS = """kind,name,left,top,right,bottom,value
setting,width,,,,,320
setting,height,,,,,180
seat,S1,100,60,160,120,
no-consent,corner,0,0,10,10,
"""


@pytest.fixture(scope="module", autouse=True)
def one_person_in_every_frame():
    found = np.array([[100, 40, 160, 150]], np.float32), np.ones(1, np.float32)
    with patch("mmposemask.inference.pipeline.load_detector", return_value=lambda image: found):
        yield


@pytest.fixture(scope="module")
def project(narrow_vitpose, tiny_mae, tmp_path_factory):
    root, size = tmp_path_factory.mktemp("project"), (320, 180)
    write_classrooms(root, {"val": range(4)}, 1, size=size, people=3)
    for name in ("labels.json", "second.json"):
        shutil.copy(root / "annotations/val.json", root / name)
    shutil.copy(next((root / "images").iterdir()), root / "photo.jpg")
    shutil.copy(narrow_vitpose[0], root / "pose.pth")
    shutil.copy(tiny_mae, root / "mae.pth")
    (root / "seats.csv").write_text(SEATS)
    (root / "coded.csv").write_text("seat,posture,start,end\nS1,hand_raised,0,1\n")
    with write_video(root / "video.mp4") as video:
        for index in range(3):
            video.write(render_frame(index, size=size, people=3).image, index / 2)
    assert main(["predict", f"{root}/video.mp4", f"--pose={root}/pose.pth", f"--out={root}"]) == 0
    for action in ("hold", "wave"):
        (folder := root / "clips" / action).mkdir(parents=True)
        for actor in range(6):
            for file in root.glob("video.poses.*"):
                shutil.copy(file, folder / file.name.replace("video", f"actor{actor}_1"))
    return root


@pytest.fixture
def run(project, tmp_path, monkeypatch, capsys):
    """The exit status of a line, and the last thing that it said beside its progress bars."""

    def run_line(name):
        capsys.readouterr()
        status = main(re.sub("[{}]", "", LINES[name]).split())
        lines = capsys.readouterr().err.splitlines()
        said = [line for line in lines if line.strip() and not re.search(r"\[\d\d:\d\d", line)]
        assert all(line.startswith("mmposemask: ") for line in said)
        return status, "".join(said[-1:])

    monkeypatch.chdir(shutil.copytree(project, tmp_path / "project"))
    return run_line


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@contextmanager
def full_disk(size):
    """No file can grow past `size` bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only(folder):
    """Also for root, who ignores permissions while the thread holds CAP_DAC_OVERRIDE."""
    folder.mkdir(0o555)
    if os.geteuid():
        yield
        return
    libc, words = ctypes.CDLL(None), ctypes.c_uint32 * 6
    header, held = words(0x20080522), words()
    assert libc.capget(header, held) == 0
    assert libc.capset(header, words(held[0] & ~0b10, *held[1:])) == 0
    try:
        yield
    finally:
        libc.capset(header, held)


def test_every_command_is_here():
    data = [f"data {name}" for name in import_module("mmposemask.cli.data").COMMANDS]
    commands = {*COMMANDS, *data} - {"data"}
    assert {name for name in commands if name not in " ".join(LINES.values())} == EXEMPT


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(("name", "file"), INPUTS)
def test_a_damaged_input_is_named_and_nothing_is_touched(run, name, file, damage):
    Path(file).write_bytes(DAMAGE[damage](Path(file).read_bytes()))
    before = contents()
    status, said = run(name)
    assert status == 2 and file in said
    Path("out/poses.settings.json").unlink(missing_ok=True)  # photos are read as the run goes
    assert contents() == before


@pytest.mark.parametrize("name", WRITERS)
def test_a_read_only_folder_is_named(run, name):
    before = contents()
    with read_only(Path("out")):
        status, said = run(name)
    assert status == 2 and re.search(r"\bout\b.*: permission denied; ", said)
    assert contents() == before


@pytest.mark.parametrize("name", WRITERS)
def test_after_a_full_disk_the_same_command_finishes(run, name):
    before = contents()
    with full_disk(6000 if name in ("fit", "config") else 1024):  # MMEngine copies what it reads
        status, said = run(name)
    assert status == 2 and re.search(r"\bout\b.*: file too large", said)
    assert before.items() <= contents().items()
    assert not list(Path("out").rglob("*.partial*"))
    assert name in SLOW or run(name)[0] == 0
