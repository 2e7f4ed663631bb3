"""Let MMEngine resolve `_base_ = 'mmpose::...'` where setuptools no longer has pkg_resources."""

import sys
import warnings
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType


def is_installed(package: str) -> bool:
    spec = find_spec(package)
    return spec is not None and spec.origin is not None


def get_installed_path(package: str) -> str:
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"{package} is not installed", name=package)
    return str(Path(spec.origin).parent)


def mend(mmengine: ModuleType) -> bool:
    if find_spec("pkg_resources"):
        # MMEngine reloads it for every inherited config, and a user cannot act on the warning.
        warnings.filterwarnings(
            "ignore", "pkg_resources is deprecated", module="mmengine|importlib"
        )
        return False
    # Several of MMEngine's modules have imported these functions by name.
    modules = [module for name, module in sys.modules.items() if name.split(".")[0] == "mmengine"]
    for function in (is_installed, get_installed_path):
        stock = getattr(mmengine.utils, function.__name__)
        for module in modules:
            if vars(module).get(function.__name__) is stock:
                setattr(module, function.__name__, function)
    return True
