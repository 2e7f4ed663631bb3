import json
import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.metadata import Distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement

from mmposemask.config_files import list_configs

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A folder that holds the unpacked wheel."""
    pytest.importorskip("setuptools", minversion="77", reason="builds without isolation")
    source, site = tmp_path_factory.mktemp("source"), tmp_path_factory.mktemp("site")
    for name in ("mmposemask", "configs", "tools", "requirements"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns(".mim", "*.pyc"))
    for name in ("setup.py", "README.md", "pyproject.toml", "MANIFEST.in", "LICENSE"):
        shutil.copy(ROOT / name, source)
    shutil.copy(ROOT / "model-index.yml", source)
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", "wheel", *offline, "."], cwd=source, check=True)
    with ZipFile(next(source.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    return site


def test_the_wheel_holds_every_file_of_the_package_and_the_tools(installed):
    def files(folder):
        paths = [path.relative_to(folder) for path in folder.rglob("*") if path.is_file()]
        return {path for path in paths if not {".mim", "__pycache__"} & set(path.parts)}

    assert files(installed / "mmposemask") == files(ROOT / "mmposemask")
    assert files(installed / "mmposemask" / ".mim" / "tools") == files(ROOT / "tools")


def test_the_wheel_lists_its_configs_without_the_stack(installed):
    code = (
        "import sys; sys.modules.update(dict.fromkeys(['torch', 'cv2', 'mmengine']));"
        "from mmposemask.cli.main import main; from mmposemask.config_files import CONFIG_ROOT;"
        "print(CONFIG_ROOT); main(['config'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=installed, text=True)
    root, *names = printed.splitlines()
    assert Path(root) == installed / "mmposemask" / ".mim" / "configs"
    assert [Path(name).name for name in names] == [path.stem for path in list_configs()]


def searched_by_mim(path=""):
    """The config files that `mim search mmposemask` lists, by name, with `path` searched first."""
    mim = Path(sysconfig.get_path("scripts"), "mim")
    with TemporaryDirectory() as folder:
        command = [mim, "search", "mmposemask", "--json", "found.json"]
        subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(path)}, check=True)
        return json.loads(Path(folder, "found.json").read_text())["config"]


def test_mim_search_lists_every_config_as_installed_and_from_the_wheel(installed):
    expected = {path.stem: f"configs/{path.parent.name}/{path.name}" for path in list_configs()}
    assert searched_by_mim() == expected
    # One name that only the wheel's copy has shows that mim read that copy.
    metafile = installed / "mmposemask/.mim/configs/demo/metafile.yml"
    metafile.write_text(metafile.read_text().replace("Name: sidecar_tiny", "Name: renamed"))
    expected["renamed"] = expected.pop("sidecar_tiny")
    assert searched_by_mim(installed) == expected


def test_a_plain_install_asks_for_no_part_of_the_stack_and_no_version(installed):
    wanted = map(Requirement, Distribution.at(next(installed.glob("*.dist-info"))).requires)
    plain = [each for each in wanted if "extra" not in str(each.marker)]
    assert plain
    assert not [each for each in plain if each.name.startswith(("torch", "mm", "opencv"))]
    assert not [each for each in plain if any(spec.operator != ">=" for spec in each.specifier)]
