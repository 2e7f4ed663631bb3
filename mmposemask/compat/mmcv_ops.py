"""Give mmcv-lite the operators that detectors need, in place of the compiled `mmcv._ext`."""

from importlib.util import find_spec
from typing import Any


def mend(ext_loader: Any) -> bool:
    if find_spec("mmcv._ext"):
        return False
    from mmposemask.compat.torchvision_ops import TorchvisionOps

    # No module is faked, so that MMEngine's `mmcv_full_available` still tells the truth.
    ext_loader.load_ext = lambda name, funcs: TorchvisionOps()
    return True
