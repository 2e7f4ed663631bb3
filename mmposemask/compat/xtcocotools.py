"""Serve xtcocotools from pycocotools where it is missing, or was built for another NumPy."""

import sys
from importlib import import_module
from types import ModuleType

_STAND_INS = {
    "coco": "mmposemask.compat.coco",
    "cocoeval": "mmposemask.compat.cocoeval",
    "mask": "pycocotools.mask",
}


def mend(package: ModuleType) -> bool:
    try:
        import_module("xtcocotools.mask")
    except (ImportError, ValueError):  # ValueError: "numpy.dtype size changed"
        for name, source in _STAND_INS.items():
            sys.modules[f"xtcocotools.{name}"] = stand_in = import_module(source)
            setattr(package, name, stand_in)
        return True
    return False
