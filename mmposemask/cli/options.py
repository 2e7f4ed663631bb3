"""Options that mean the same in every command."""

import argparse
from collections.abc import Callable

USER_ERROR = 2  # the exit status, as argparse has it


def at_least(lowest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < lowest:
            raise argparse.ArgumentTypeError(f"{text} is below {lowest}")
        return int(text)

    return whole_number


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace an earlier result")


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", help="such as cpu or cuda:1 (default: a GPU if there is one)")


def add_no_blur(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-blur", dest="blur", action="store_false", help="leave faces sharp in pictures"
    )
