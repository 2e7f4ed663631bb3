"""Find the configs that ship with the package, and write them out whole."""

import inspect
from pathlib import Path
from typing import TYPE_CHECKING

from mmposemask.errors import InputError

if TYPE_CHECKING:
    from mmengine import Config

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


def load_config(path: Path, *, import_custom_modules: bool = True) -> "Config":
    from mmengine import Config

    try:
        return Config.fromfile(path, import_custom_modules=import_custom_modules)
    except Exception as error:  # a config is Python, and can raise anything
        reason = " ".join(str(error).split())
        raise InputError(f"{path}: does not read as a config ({reason})") from error


def self_contained(path: Path) -> str:
    """The text of a config file with all that it inherits written in place."""
    return plain_text(load_config(path, import_custom_modules=False))


def plain_text(config: "Config") -> str:
    """The text of a loaded config.

    Variables such as `data_root` are left out: their values have been copied to where they are
    used, so editing them would silently do nothing.
    """
    from mmengine import Config
    from mmengine.runner import Runner

    settings = {*inspect.signature(Runner).parameters, *_OTHER_SETTINGS}
    return Config({key: value for key, value in config.items() if key in settings}).pretty_text
