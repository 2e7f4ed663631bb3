import json
import subprocess
import sys

import pytest

from mmposemask.cli.main import main


@pytest.fixture
def labels(tmp_path):
    people = [
        {"image_id": 1, "bbox": [x, 0, 50, 90], "area": 3000, "keypoints": [x + 9, 40, 2] * 17}
        for x in range(0, 1500, 60)
    ]
    images = [{"id": 1, "file_name": "room.jpg", "width": 1920, "height": 1080}]
    path = tmp_path / "labels.json"
    path.write_text(json.dumps({"images": images, "annotations": people}))
    return str(path)


@pytest.mark.parametrize(("options", "recall"), [([], 1), (["--max-people", "20"], 20 / 25)])
def test_json(labels, capsys, options, recall):
    assert main(["evaluate", labels, labels, "--json", *options]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["AR"] == result["found"] == pytest.approx(recall)
    assert (result["people"], result["AP_small"]) == (25, None)


def test_table_needs_neither_torch_nor_openmmlab(labels):
    command = [sys.executable, "-X", "importtime", "-m", "mmposemask", "evaluate", labels, labels]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[1].split() == ["all", "25"] + ["1.000"] * 5
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "hotcoco" in imported
    assert not {"torch", "mmengine"} & imported


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["{labels}", "absent.json"], "absent.json: is not a file"),
        (["{results}", "{labels}"], "is a results list"),
        (["{labels}", "{labels}", "--max-people", "0"], "0 is below 1"),
    ],
)
def test_a_mistake_is_one_line(labels, tmp_path, capsys, arguments, complaint):
    results = tmp_path / "results.json"
    results.write_text("[]")
    filled = [each.format(labels=labels, results=results) for each in arguments]
    assert main(["evaluate", *filled]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert complaint in line
