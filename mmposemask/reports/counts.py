"""How a number of things is written for people."""

from typing import SupportsInt

_PLURALS = {"person": "people", "class": "classes"}


def counted(number: SupportsInt, thing: str) -> str:
    count = int(number)
    return f"{count:,} {thing if count == 1 else _PLURALS.get(thing, f'{thing}s')}"
