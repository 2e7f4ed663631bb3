"""Find which of a COCO file's categories are people, and which joints they have."""

import logging
from collections.abc import Sequence

from msgspec.structs import replace

from mmposemask.errors import InputError
from mmposemask.labels.schema import Annotation, Category
from mmposemask.skeleton import COCO, Skeleton, joint_key

logger = logging.getLogger("mmposemask")

_PERSON_NAMES = {"person", "persons", "people", "human", "pedestrian"}


def names_people(label: str) -> bool:
    return joint_key(label) in _PERSON_NAMES


def person_categories(
    listed: Sequence[Category], annotations: Sequence[Annotation]
) -> list[Category]:
    """The categories of people, the leading one first; `student` and `teacher` may both be."""
    used = {record.category_id for record in annotations if record.category_id is not None}
    posed = {record.category_id for record in annotations if any(record.keypoints or ())}
    categories = _with_unlisted(listed, used)
    in_use = [each for each in categories if each.id in used]
    named = [each for each in categories if names_people(each.name)]
    with_poses = [each for each in in_use if each.id in posed]
    if not with_poses:
        likely = named or [each for each in in_use if each.keypoints]
        if not likely and len(in_use) > 1:
            raise _ambiguous(in_use)
        return likely or in_use or categories[:1]

    # Some tools keep a person's box in one category and the skeleton in another. Those boxes
    # would repeat every person, so the joints decide which categories join the leader.
    leader = next((each for each in with_poses if each in named), with_poses[0])
    rest = [each for each in in_use if each is not leader]
    if leader.keypoints:
        alike = [each for each in rest if _joints(each) == _joints(leader)]
    else:
        alike = [each for each in rest if each in named]
    others = [each for each in rest if each in with_poses and each not in alike]
    if others and leader not in named:
        raise _ambiguous(with_poses)
    if others:
        logger.warning("Only people are read; leaving out the keypoints of %s", _names(others))
    return [leader, *alike]


def file_skeleton(
    category: Category | None, people: Sequence[Annotation], expected: Skeleton | None
) -> Skeleton:
    """The joints of `people`, in the file's order. Unnamed ones are `expected`'s, or COCO's."""
    values = next((len(person.keypoints) for person in people if person.keypoints), 0)
    usual = expected if expected and values == 3 * len(expected) else COCO
    if not values and expected:
        return expected
    if category is None or not category.keypoints:
        joints = values // 3 or len(usual)
        numbers = [str(number) for number in range(1, joints + 1)]
        return usual if joints == len(usual) else Skeleton.from_names(numbers)

    names = [str(name) for name in category.keypoints]
    if len(set(_joints(category))) < len(names):
        raise InputError(f"category {category.name!r} names a joint twice; mend its `keypoints`")
    return Skeleton.from_names(names, _limbs(category.skeleton or [], len(names)))


def _limbs(listed: list[list[int | str]], joints: int) -> list[tuple[int, int]]:
    """0-based pairs, or none if the list does not fit the joints, as CrowdPose's does not."""
    ends = [int(end) for limb in listed for end in limb if str(end).isdecimal()]
    first = 0 if 0 in ends else 1  # COCO counts from 1, but some tools do not
    if len(ends) != 2 * len(listed) or max(ends, default=0) >= first + joints:
        return []
    return [(start - first, end - first) for start, end in zip(ends[::2], ends[1::2], strict=True)]


def _joints(category: Category) -> list[str]:
    return [joint_key(str(name)) for name in category.keypoints or ()]


def _with_unlisted(listed: Sequence[Category], used: set[int]) -> list[Category]:
    """`listed`, and a category for each id that only the annotations know."""
    by_id = {each.id: each for each in listed}
    if len(by_id) == len(used) == 1:  # whatever their numbers, they can only mean each other
        return [replace(listed[0], id=min(used))]
    return [*by_id.values(), *(Category(id_, str(id_)) for id_ in sorted(used - set(by_id)))]


def _names(categories: Sequence[Category]) -> str:
    return ", ".join(repr(each.name) for each in categories[:5])


def _ambiguous(categories: Sequence[Category]) -> InputError:
    names = _names(categories)
    return InputError(f"cannot tell which of the categories {names} is people; name it `person`")
