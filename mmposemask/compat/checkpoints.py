"""Load MMEngine's checkpoints under `weights_only`, so that no file can run code.

Beside tensors they hold NumPy arrays and the logger's `HistoryBuffer`s, whose statistics methods
are pickled as calls of `getattr`. The real `getattr` leads from any object to any other, so the
name is bound to a function that knows those methods only.
"""

import pickle
import zipfile
from functools import partial
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

_STATISTICS = ("min", "max", "mean", "current")
_TENSOR_GLOBALS = (
    "collections.OrderedDict",
    "_codecs.encode",
    "torch.Size",
    "torch._utils._rebuild_tensor_v2",
    "torch._utils._rebuild_parameter",
)
_PLAIN_DTYPES = "?bBhHiIlLqQefdFDSU"  # numbers and text, no Python objects


class _LazyHistoryBuffer:
    """Unpickles as a `HistoryBuffer`, without making every importer of torch import MMEngine."""

    def __new__(cls) -> Any:
        import torch
        from mmengine.logging import HistoryBuffer

        # torch sets the state of allowed types only. The name that files use stays with this class.
        if _loads_weights_only(torch):
            torch.serialization.add_safe_globals(
                [(HistoryBuffer, "mmengine.logging.HistoryBuffer")]
            )
        return HistoryBuffer.__new__(HistoryBuffer)


def _statistics_method(owner: object, name: str) -> Any:
    from mmengine.logging import HistoryBuffer

    if (owner is _LazyHistoryBuffer or owner is HistoryBuffer) and name in _STATISTICS:
        return getattr(HistoryBuffer, name)
    raise pickle.UnpicklingError(f"a checkpoint may not read the attribute {name!r}")


def _no_bytes() -> bytes:
    """How the data of an empty array is pickled. The real `bytes` would also take any size."""
    return b""


def _numpy_globals() -> list[Any]:
    import numpy as np

    # NumPy 2 renamed `numpy.core`; a file uses the name of the version that wrote it.
    rebuilders = [np.empty(0).__reduce__()[0], np.float64().__reduce__()[0]]
    return [
        np.ndarray,
        np.dtype,
        *{type(np.dtype(code)) for code in _PLAIN_DTYPES},
        *(
            (rebuild, f"numpy.{core}.multiarray.{rebuild.__name__}")  # type: ignore[union-attr]
            for rebuild in rebuilders
            for core in ("core", "_core")
        ),
    ]


def _mmengine_globals() -> list[Any]:
    return [
        *_numpy_globals(),
        (_LazyHistoryBuffer, "mmengine.logging.history_buffer.HistoryBuffer"),
        (_statistics_method, "builtins.getattr"),
        (_no_bytes, "builtins.bytes"),
    ]


def _loads_weights_only(torch: Any) -> bool:
    """Whether `weights_only` is the default, and globals can be allowed under another name."""
    return torch.__version__ >= (2, 6)


def allow_mmengine_data(torch: Any) -> bool:
    if not _loads_weights_only(torch):
        return False
    torch.serialization.add_safe_globals(_mmengine_globals())
    return True


def protect_downloads(checkpoint: Any) -> bool:
    """MMEngine reads URLs through `torch.hub`, which turns `weights_only` off unless told."""
    if not _loads_weights_only(import_module("torch")):
        return False
    checkpoint.load_url = partial(checkpoint.load_url, weights_only=True)
    return True


def load_safely(path: Path) -> Any:
    """The contents of a torch file, on the CPU. On any torch, the file cannot run code."""
    import torch

    if _loads_weights_only(torch):
        return torch.load(path, map_location="cpu", weights_only=True)
    # Before 2.6, `weights_only` cannot be taught MMEngine's types, so a list of ours does its job.
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            if any(name.endswith("constants.pkl") for name in archive.namelist()):
                raise pickle.UnpicklingError("GLOBAL TorchScript")  # torch would run it unasked
    reader = SimpleNamespace(
        __name__=__name__,
        Unpickler=_DataUnpickler,
        load=lambda file, **options: _DataUnpickler(file, **options).load(),
    )
    return torch.load(path, map_location="cpu", pickle_module=reader, weights_only=False)


class _DataUnpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        wanted = f"{module.replace('__builtin__', 'builtins')}.{name}"
        if wanted in _TENSOR_GLOBALS:
            return super().find_class(module, name)
        for entry in _mmengine_globals():
            value, known_as = entry if isinstance(entry, tuple) else (entry, None)
            if wanted == (known_as or f"{value.__module__}.{value.__qualname__}"):
                return value
        raise pickle.UnpicklingError(f"GLOBAL {wanted} is not plain data")
