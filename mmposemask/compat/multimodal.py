"""Keep mmpretrain from importing its multimodal models, which transformers 5 breaks."""

from importlib.metadata import version
from typing import Any


def mend(dependency: Any) -> bool:
    # The flag is only ever set where transformers is installed.
    if not dependency.WITH_MULTIMODAL or int(version("transformers").split(".")[0]) < 5:
        return False
    dependency.WITH_MULTIMODAL = False
    return True
