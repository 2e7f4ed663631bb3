"""Find the image entries that are one photo."""

from collections.abc import Iterable, Iterator, Sequence

from mmposemask.labels.origins import Origin, plain_name
from mmposemask.labels.table import ImageEntry


def find_copies(
    images: Sequence[ImageEntry], origins: Sequence[Origin], alike: Iterable[tuple[int, int]]
) -> Iterator[tuple[int, int]]:
    """(earlier, later) indices of entries with one name, or whose pixels are `alike`.

    Two known moments of one video are not copies, however still the scene.
    """
    first_named: dict[str, int] = {}
    for index, image in enumerate(images):
        name = plain_name(image.file_name) if ".rf." in image.file_name else image.file_name
        if first_named.setdefault(name, index) != index:
            yield first_named[name], index
    for earlier, later in alike:
        one, other = origins[earlier], origins[later]
        timed = one.time is not None and other.time is not None
        if not (timed and one.video == other.video and one.time != other.time):
            yield earlier, later
