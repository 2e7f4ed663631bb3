"""Times as people write them."""

import re

_TIME = re.compile(r"\d{1,9}(:[0-5]?\d){0,2}(\.\d*)?|\.\d+")


def seconds(text: str) -> float:
    """`90.5`, `1:30.5` or `0:01:30.5`. Anything else is a ValueError."""
    if not _TIME.fullmatch(text):
        raise ValueError(f"{text!r} is neither seconds nor [H:]MM:SS")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))
