"""`xtcocotools.coco` on top of pycocotools."""

import json
from pathlib import Path
from typing import Any

from pycocotools import coco


class COCO(coco.COCO):
    """Accepts, as xtcocotools does, labels without `iscrowd` and an empty list of results."""

    def createIndex(self) -> None:
        for annotation in self.dataset.get("annotations", ()):
            annotation.setdefault("iscrowd", False)
        super().createIndex()

    def loadRes(self, resFile: Any) -> coco.COCO:
        results = json.loads(Path(resFile).read_bytes()) if isinstance(resFile, str) else resFile
        return super().loadRes(results) if len(results) else COCO()
