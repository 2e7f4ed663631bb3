"""Tell which part of the stack is missing or broken, and the command that mends it."""

import shlex
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec

from mmposemask.compat.telemetry import turn_off_telemetry
from mmposemask.errors import InputError

_SETUPTOOLS = "setuptools>=77,<81"
_MMPOSE = "mmpose==1.3.2"
_MMPOSE_RESOLVES = sys.version_info < (3, 12)  # later, its dependency xtcocotools does not build

# What pip must be asked for, by import name. A part comes after those that it imports.
REQUIREMENTS = {
    "torch": ["torch"],
    "torchvision": ["torchvision"],
    "cv2": ["opencv-python"],
    "pycocotools": ["pycocotools"],
    "mmengine": ["mmengine==0.10.7", _SETUPTOOLS],
    "mmcv": ["mmcv-lite==2.1.0"],
    "mmdet": ["mmdet==3.3.0"],
    "mmpretrain": ["mmpretrain==1.2.0"],
    "mmpose": [_MMPOSE, "chumpy==0.66"] if _MMPOSE_RESOLVES else ["json-tricks", "munkres"],
    "mim": ["openmim", _SETUPTOOLS],
    "transformers": ["transformers", "timm"],
    "openvino": ["openvino>=2025.4"],
    "onnx": ["onnx"],
    "onnxscript": ["onnxscript"],
    "onnxruntime": ["onnxruntime"],
    "nncf": ["nncf>=2.19"],
}
EXPORT = ("openvino", "onnx", "onnxscript")
DEPLOY = (*EXPORT, "onnxruntime", "nncf")
OPTIONAL = ("mim", "transformers", *DEPLOY)
STACK = tuple(part for part in REQUIREMENTS if part not in OPTIONAL)
PIPELINE = ("torch", "cv2")  # all that it needs itself; each kind of model asks for its own

# For parts that are installed, and which `pip install` would therefore leave as they are.
_CURES = {
    "torch": "pip install --force-reinstall torch torchvision",
    "torchvision": "pip install --force-reinstall torch torchvision",
    "cv2": "pip uninstall -y opencv-python opencv-python-headless"
    " && pip install opencv-python-headless",
    "pycocotools": "pip install --force-reinstall --no-deps pycocotools",
    "nncf": "pip install nncf==2.19.0",  # its newest release does not import beside torch 2.1
}
_MMCV_CURE = "pip uninstall -y mmcv mmcv-lite && pip install mmcv-lite==2.1.0"


def require_stack(parts: Sequence[str] = STACK) -> None:
    """Import `parts` (keys of `REQUIREMENTS`), or raise an `InputError` with the command to run."""
    if missing := [part for part in parts if not find_spec(part)]:
        raise InputError(f"missing {', '.join(missing)}; run: {_install_command(missing)}")
    if set(parts) & set(DEPLOY):
        turn_off_telemetry()
    for part in parts:
        try:
            import_module(part)
        except Exception as error:  # a mismatched binary or version check raises anything
            cause = " ".join(str(error).split())
            raise InputError(
                f"{part} does not import ({cause}); run: {_cure(part, error)}"
            ) from error


def _cure(part: str, error: Exception) -> str:
    # mmdet and its siblings assert that mmcv's version is one they know.
    if part == "mmcv" or (isinstance(error, AssertionError) and "MMCV" in str(error)):
        return _MMCV_CURE
    return _CURES.get(part) or _install_command([part])


def _install_command(parts: Sequence[str]) -> str:
    wanted = dict.fromkeys(name for part in parts for name in REQUIREMENTS[part])
    command = f"pip install {shlex.join(wanted)}"
    if "mmpose" in parts and not _MMPOSE_RESOLVES:
        command += f" && pip install --no-deps {_MMPOSE}"
    return command
