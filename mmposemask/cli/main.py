"""Dispatch to a subcommand, and turn a user's mistake into one line."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from typing import NoReturn

from tqdm import tqdm

from mmposemask.cli.options import USER_ERROR
from mmposemask.compat import STACK, require_stack
from mmposemask.errors import InputError, one_line
from mmposemask.version import __version__

# Each module has a docstring, `add_arguments(parser)` and `run(args)`. It imports what it calls
# inside `run`, so that `--help` needs none of the stack. `NEEDS` names the parts of `STACK` that
# the command cannot run without; a module that does not say needs them all. A package has
# `COMMANDS` of its own.
COMMANDS = (
    "demo",
    "predict",
    "evaluate",
    "data",
    "fit",
    "compare",
    "generate",
    "actions",
    "seats",
    "template",
    "reconstruct",
    "export",
    "config",
    "doctor",
)

INTERRUPTED, PIPE_CLOSED = 130, 141  # as a shell reports SIGINT and SIGPIPE


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


class _Notices(logging.Handler):
    """Prints above any progress bar, and each text once: several stages may read one file."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (text := record.getMessage()) not in self._said:
            self._said.add(text)
            tqdm.write(f"mmposemask: {text}", file=sys.stderr)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="mmposemask", description="Human pose in crowded, occluded scenes.")
    parser.add_argument("--version", action="version", version=__version__)
    _add_commands(parser, "mmposemask.cli", COMMANDS)
    return parser


def _add_commands(parser: argparse.ArgumentParser, package: str, names: Sequence[str]) -> None:
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in names:
        module = import_module(f"{package}.{name}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        if hasattr(module, "COMMANDS"):
            _add_commands(command, module.__name__, module.COMMANDS)
        else:
            module.add_arguments(command)
            command.set_defaults(run=module.run, needs=getattr(module, "NEEDS", STACK))


def _claim(args: argparse.Namespace) -> AbstractContextManager[None]:
    if not getattr(args, "out", None):
        return nullcontext()
    from mmposemask.cli.single_run import single_run  # here, as `--help` has to be quick

    return single_run(args)


def main(argv: Sequence[str] | None = None) -> int:
    logging.getLogger("mmposemask").handlers = [_Notices()]
    try:
        args = build_parser().parse_args(argv)
        with _claim(args):
            require_stack(args.needs)
            return args.run(args) or 0
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the last flush
        return PIPE_CLOSED
    except (InputError, OSError) as error:
        print(f"mmposemask: {one_line(error)}", file=sys.stderr)
        return USER_ERROR
    except KeyboardInterrupt:
        print(
            "mmposemask: interrupted; to resume, run it again without --overwrite", file=sys.stderr
        )
        return INTERRUPTED
