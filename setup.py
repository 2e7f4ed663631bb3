import runpy
import shutil
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py
from setuptools.command.editable_wheel import editable_wheel

ROOT = Path(__file__).resolve().parent
PACKAGE = ROOT / "mmposemask"
MIM_FILES = ("configs", "tools", "model-index.yml")  # mim looks for them in <package>/.mim


def requirements(*names: str) -> list[str]:
    texts = [(ROOT / "requirements" / f"{name}.txt").read_text("utf-8") for name in names]
    return [line for text in texts for line in text.splitlines() if line and line[0] != "#"]


class BuildWithMimFiles(build_py):
    def run(self) -> None:
        super().run()
        target = Path(self.build_lib, PACKAGE.name, ".mim")
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir(parents=True)
        for name in MIM_FILES:
            if (ROOT / name).is_dir():
                shutil.copytree(
                    ROOT / name, target / name, ignore=shutil.ignore_patterns("__pycache__")
                )
            else:
                shutil.copy(ROOT / name, target)


class EditableWithMimFiles(editable_wheel):
    def run(self) -> None:
        (PACKAGE / ".mim").mkdir(exist_ok=True)
        for name in MIM_FILES:
            link = PACKAGE / ".mim" / name
            link.unlink(missing_ok=True)
            link.symlink_to(Path("..", "..", name), target_is_directory=(ROOT / name).is_dir())
        # mim finds a package by joining site-packages with the name in top_level.txt. An editable
        # package is not there, but an absolute path survives the join.
        self._ensure_dist_info()
        Path(self.dist_info_dir, "top_level.txt").write_text(f"{PACKAGE}\n", "utf-8")
        super().run()


setup(
    name="mmposemask",
    version=runpy.run_path(str(PACKAGE / "version.py"))["__version__"],
    description="Human pose in crowded, occluded, fixed-camera scenes: a plugin for OpenMMLab",
    long_description=(ROOT / "README.md").read_text("utf-8"),
    long_description_content_type="text/markdown",
    license_expression="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=["mmposemask*"]),
    package_data={"": ["*.html", "*.json", "py.typed"]},
    include_package_data=False,
    # Nothing here may replace a part of an existing OpenMMLab environment; the stack is an extra.
    install_requires=requirements("runtime"),
    extras_require={
        "lite": requirements("lite"),
        "hf": requirements("hf"),
        "deploy": requirements("deploy"),
        "tests": requirements("tests", "hf", "deploy"),
    },
    entry_points={"console_scripts": ["mmposemask = mmposemask.cli.main:main"]},
    cmdclass={"build_py": BuildWithMimFiles, "editable_wheel": EditableWithMimFiles},
)
