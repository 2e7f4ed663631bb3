"""Show versions, the device, the active repairs, and how to install what is missing."""

import argparse

from mmposemask.compat.diagnosis import diagnose
from mmposemask.errors import InputError

NEEDS = ()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The command takes none."""


def run(args: argparse.Namespace) -> None:
    diagnosis = diagnose()
    rows = [
        *diagnosis.versions.items(),
        ("device", diagnosis.device),
        *(("repair", effect) for effect in diagnosis.repairs),
        *(("optional", fault) for fault in diagnosis.optional_faults),
    ]
    for name, value in rows:
        print(f"{name:<14}{value}")
    if diagnosis.fault:
        raise InputError(diagnosis.fault)
