"""Run the stock train or test script of whichever OpenMMLab package a config is written for."""

import runpy
import sys
from importlib import import_module
from pathlib import Path

from mmposemask.compat import require_stack
from mmposemask.config_files import load_config
from mmposemask.errors import InputError, one_line

SCOPES = ("mmpose", "mmpretrain", "mmdet")


def hand_over(script: str) -> None:
    """Run `script` ("train" or "test") on this process's arguments, with the repairs in place."""
    # Launchers put `--local-rank=N` first, so the config is known by its suffix, not its place.
    configs = [argument for argument in sys.argv[1:] if argument.endswith(".py")]
    if not configs:
        # mim asks for `-h` before every run.
        print(f"usage: {script}.py CONFIG.py ...; `{script}.py CONFIG.py -h` lists the options")
        sys.exit(0 if {"-h", "--help"} & set(sys.argv) else 2)
    try:
        runpy.run_path(str(_stock_script(Path(configs[0]), script)), run_name="__main__")
    except (InputError, OSError) as error:
        print(f"mmposemask: {one_line(error)}", file=sys.stderr)
        sys.exit(2)


def _stock_script(config: Path, script: str) -> Path:
    if not config.is_file():
        raise InputError(f"{config}: no such config; `mmposemask config` lists ours")
    require_stack()
    scope = load_config(config, import_custom_modules=False).get("default_scope")
    if scope not in SCOPES:
        raise InputError(f"{config}: set default_scope to one of {', '.join(SCOPES)}, not {scope}")
    return Path(import_module(scope).__path__[0], ".mim", "tools", f"{script}.py")
