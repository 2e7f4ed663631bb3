"""Keep a numbered dict in order when MMEngine writes a config.

It sorts keys as text, so joint 10 lands before joint 2. mmpose lists the flip partners in that
order, and the config that was written then mirrors the wrong joints, in training and in tests.
"""

from collections.abc import Iterable
from typing import Any


def _sorted_unless_numbered(items: Iterable[Any], **options: Any) -> list[Any]:
    items = list(items)
    numbered = all(isinstance(item, tuple) and isinstance(item[0], int) for item in items)
    return items if numbered else sorted(items, **options)


def mend(config: Any) -> bool:
    text = config.Config({"joints": {2: 0, 10: 0}}, format_python_code=False).pretty_text
    if text.index("2") < text.index("10"):
        return False
    config.sorted = _sorted_unless_numbered
    return True
