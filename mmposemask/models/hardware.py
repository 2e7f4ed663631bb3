"""Choose the device, and use bfloat16 where it is fast."""

import ctypes
import platform
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from mmposemask.errors import InputError

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # from glibc's malloc.h


def choose_device(name: str | None) -> torch.device:
    """The device of that name; without one, a CUDA GPU if there is one, or else the CPU."""
    try:
        probe = torch.zeros(1, device=name or ("cuda" if torch.cuda.is_available() else "cpu"))
        probe.item()  # `meta` holds no values
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(
            f"no device {name!r} here; `mmposemask doctor` shows what there is"
        ) from error
    return probe.device


@cache
def has_fast_bf16(device: torch.device) -> bool:
    """Whether the device has bfloat16 instructions. Emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    has_instructions = getattr(torch.cpu, "_is_avx512_bf16_supported", lambda: False)
    return device.type == "cpu" and has_instructions()


def choose_dtype(precision: str, device: torch.device) -> torch.dtype:
    """`fp32`, `bf16`, or with `auto` whichever the device is faster at."""
    if precision not in ("auto", "fp32", "bf16"):
        raise InputError(f"no precision {precision!r}; give auto, fp32 or bf16")
    reduced = has_fast_bf16(device) if precision == "auto" else precision == "bf16"
    return torch.bfloat16 if reduced else torch.float32


def fast_precision(device: torch.device) -> AbstractContextManager[Any]:
    """Autocast to bfloat16 if that pays. MMEngine's `--amp` needs CUDA; where it is on, it wins."""
    if has_fast_bf16(device) and not torch.is_autocast_enabled():
        return torch.autocast(device.type, torch.bfloat16)
    return nullcontext()


def as_float32(outputs: Any) -> Any:
    """A module's outputs, however nested, with its floating-point tensors in float32."""
    return tree_map_only(torch.Tensor, lambda x: x.float() if x.is_floating_point() else x, outputs)


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks. It would map each tensor afresh, and fault in every page."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_MAX, 0)
        mallopt(_M_TRIM_THRESHOLD, -1)
