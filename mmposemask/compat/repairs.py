"""Which repair follows which import."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType

from mmposemask.compat import (
    checkpoints,
    mmcv_ops,
    multimodal,
    numbered_keys,
    package_paths,
    xtcocotools,
)
from mmposemask.compat.import_hook import after_import


@dataclass(frozen=True)
class Repair:
    module: str
    mend: Callable[[ModuleType], bool]  # takes the fresh module; False where the fault is absent
    effect: str
    stands_in: bool = False  # the module need not be installed

    def __call__(self, module: ModuleType) -> None:
        if self.mend(module):
            _active.add(self)


REPAIRS = (
    Repair("mmcv.utils.ext_loader", mmcv_ops.mend, "mmcv's NMS and RoIAlign come from torchvision"),
    Repair("xtcocotools", xtcocotools.mend, "pycocotools serves as xtcocotools", stands_in=True),
    Repair("mmpretrain.utils.dependency", multimodal.mend, "mmpretrain ignores transformers 5"),
    Repair("mmengine", package_paths.mend, "MMEngine finds packages without pkg_resources"),
    Repair("mmengine.config.config", numbered_keys.mend, "written configs keep joints in order"),
    Repair("torch", checkpoints.allow_mmengine_data, "MMEngine checkpoints load with weights_only"),
    Repair(
        "mmengine.runner.checkpoint",
        checkpoints.protect_downloads,
        "checkpoints from a URL cannot run code",
    ),
)

_active: set[Repair] = set()


def install_repairs() -> None:
    """Mend the modules that are loaded already, and the others when they are imported."""
    for repair in REPAIRS:
        after_import(repair.module, repair, create=repair.stands_in)


def active_repairs() -> list[Repair]:
    """The repairs whose fault this environment has. Imports the whole stack to find out."""
    for repair in REPAIRS:
        import_module(repair.module)
    return [repair for repair in REPAIRS if repair in _active]
