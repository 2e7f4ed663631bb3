import os
from pathlib import Path

from mmposemask.labels.folders import files_under


def listed(folder):
    return [path.relative_to(folder).as_posix() for path in files_under(folder, {".jpg"})]


def test_linked_folders_are_read_and_loops_are_not(tmp_path, monkeypatch):
    for name in ("set/a.JPG", "set/._a.jpg", "set/.cache/b.jpg", "disk/c.jpg", "disk/c.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    links = {"set/train": "disk", "set/val": "disk", "set/up": "", "disk/back": "set"}
    for link, target in {**links, "set/gone": "absent"}.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    assert listed(tmp_path / "set") == ["a.JPG", "train/c.jpg", "val/c.jpg"]
    monkeypatch.chdir(tmp_path / "set")
    assert listed(Path()) == ["a.JPG", "train/c.jpg", "val/c.jpg"]


def test_a_folder_that_may_not_be_read_is_named(tmp_path, monkeypatch, caplog):
    def scandir(path, real=os.scandir):
        if str(path).endswith("locked"):  # root could read it whatever its mode
            raise PermissionError(13, "Permission denied", path)
        return real(path)

    (tmp_path / "locked").mkdir()
    (tmp_path / "a.jpg").touch()
    monkeypatch.setattr(os, "scandir", scandir)
    assert listed(tmp_path) == ["a.jpg"]
    assert "locked: leaving out this folder" in caplog.text
