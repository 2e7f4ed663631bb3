"""Overlap decoding with the network."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
_END: Any = object()


def prefetched(items: Iterable[Item], ahead: int) -> Iterator[Item]:
    """The same items, of which a thread keeps the next `ahead` ready. Decoders release the GIL."""
    source = iter(items)
    thread = ThreadPoolExecutor(1)
    try:
        ready = deque(thread.submit(next, source, _END) for _ in range(ahead))
        while (item := ready.popleft().result()) is not _END:
            ready.append(thread.submit(next, source, _END))
            yield item
    finally:
        thread.shutdown(cancel_futures=True)
