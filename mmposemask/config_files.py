"""Find the configs that ship with the package, and write them out whole."""

import inspect
from pathlib import Path
from typing import Any

from mmposemask.errors import InputError

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = _PACKAGE / ".mim" / "configs"
CONFIG_ROOT = _INSTALLED.resolve() if _INSTALLED.is_dir() else _PACKAGE.parent / "configs"

# What MMEngine and the stock scripts read from a config, beside the arguments of `Runner`.
_OTHER_SETTINGS = {
    "activation_checkpointing",
    "compile",
    "custom_imports",
    "efficient_conv_bn_eval",
    "find_unused_parameters",
    "model_wrapper_cfg",
    "preprocess_cfg",
    "runner_type",
    "sync_bn",
}


def list_configs() -> list[Path]:
    """Every config that runs as it is: not the fragments in `_base_`."""
    paths = sorted(CONFIG_ROOT.rglob("*.py"))
    return [path for path in paths if "_base_" not in path.relative_to(CONFIG_ROOT).parts]


def find_config(name: str) -> Path:
    """Our config of that file name, with or without its folder and `.py`."""
    wanted = Path(name).name.removesuffix(".py")
    for path in list_configs():
        if path.stem == wanted:
            return path
    raise InputError(f"{name}: not one of our configs; `mmposemask config` lists them")


def self_contained(path: Path) -> str:
    """The text of a config file with all that it inherits written in place."""
    from mmengine import Config

    return plain_text(Config.fromfile(path, import_custom_modules=False))


def plain_text(config: Any) -> str:
    """The text of a loaded config.

    Variables such as `data_root` are left out: their values have been copied to where they are
    used, so editing them would silently do nothing.
    """
    from mmengine import Config
    from mmengine.runner import Runner

    settings = {*inspect.signature(Runner).parameters, *_OTHER_SETTINGS}
    return Config({key: value for key, value in config.items() if key in settings}).pretty_text
