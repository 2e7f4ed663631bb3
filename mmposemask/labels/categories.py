"""Find which of a COCO file's categories are people, and which joints they have."""

from collections.abc import Sequence

from mmposemask.errors import InputError
from mmposemask.labels.schema import Annotation, Category
from mmposemask.skeleton import COCO, Skeleton, joint_key

_PERSON_NAMES = {"person", "persons", "people", "human", "pedestrian"}


def person_categories(
    categories: Sequence[Category], annotations: Sequence[Annotation]
) -> list[Category]:
    """The categories of people, the leading one first; `student` and `teacher` may both be."""
    used = {record.category_id for record in annotations}
    posed = {record.category_id for record in annotations if any(record.keypoints or ())}
    named = [each for each in categories if joint_key(each.name) in _PERSON_NAMES]
    with_joints = [each for each in categories if each.id in posed] or [
        each for each in categories if each.keypoints and each.id in used
    ]
    if not with_joints:
        in_use = [each for each in categories if each.id in used]
        if not named and len(in_use) > 1:
            raise _ambiguous(in_use)
        return named or in_use or list(categories[:1])

    leaders = [each for each in with_joints if each in named]
    leader = (leaders or with_joints)[0]
    alike = [each for each in with_joints if _joints(each) == _joints(leader)]
    if not leaders and alike != with_joints:
        raise _ambiguous(with_joints)
    # Some tools keep a person's box in one category and the skeleton in another. Those boxes
    # would repeat every person, so a category without poses is left out whatever its name.
    return [leader, *(each for each in alike if each is not leader)]


def file_skeleton(
    category: Category | None, people: Sequence[Annotation], expected: Skeleton | None
) -> Skeleton:
    """The joints of `people`, in the file's order. Unnamed ones are `expected`'s, or COCO's."""
    usual = expected or COCO
    values = next((len(person.keypoints) for person in people if person.keypoints), 0)
    if not values and expected:
        return expected
    if category is None or not category.keypoints:
        joints = values // 3 or len(usual)
        numbers = [str(number) for number in range(1, joints + 1)]
        return usual if joints == len(usual) else Skeleton.from_names(numbers)

    names = [str(name) for name in category.keypoints]
    if len(set(_joints(category))) < len(names):
        raise InputError(f"category `{category.name}` names a joint twice; mend its `keypoints`")
    limbs = category.skeleton or []
    ends = [end for limb in limbs for end in limb]
    first = 0 if 0 in ends else 1  # COCO counts from 1, but some tools do not
    if not all(first <= end < first + len(names) for end in ends):
        limbs = []  # CrowdPose, for one, lists the limbs of another skeleton
    return Skeleton.from_names(names, [(start - first, end - first) for start, end in limbs])


def _joints(category: Category) -> list[str]:
    return [joint_key(str(name)) for name in category.keypoints or ()]


def _ambiguous(categories: Sequence[Category]) -> InputError:
    names = ", ".join(f"`{each.name}`" for each in categories[:5])
    return InputError(f"cannot tell which category is people ({names}); name it `person`")
