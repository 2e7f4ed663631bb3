"""List our configs, or write a self-contained copy of one to edit."""

import argparse
from pathlib import Path

from mmposemask.cli.options import add_overwrite
from mmposemask.compat import require_stack
from mmposemask.config_files import CONFIG_ROOT, find_config, list_configs, self_contained
from mmposemask.errors import InputError
from mmposemask.outputs import write_result

NEEDS = ()  # for the list; a copy needs the packages that the config inherits from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="NAME", help="a config from the list")
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: print the copy")
    add_overwrite(parser)


def run(args: argparse.Namespace) -> None:
    if args.out and (args.name is None or args.out.suffix != ".py"):
        raise InputError(f"{args.out}: a copy is written with `config NAME --out FILE.py`")
    if args.name is None:
        for path in list_configs():
            print(path.relative_to(CONFIG_ROOT).with_suffix("").as_posix())
        return
    path = find_config(args.name)
    require_stack()
    text = self_contained(path)
    if args.out is None:
        print(text, end="")
    else:
        write_result(args.out, text.encode(), overwrite=args.overwrite)
        print(f"Wrote {args.out}. Edit it, then: mim train mmposemask {args.out}")
