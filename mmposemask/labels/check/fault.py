"""Something wrong with a label file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Fault:
    severity: Severity  # an error would stop or corrupt training, or falsify its scores
    file: Path
    place: str  # empty for the file as a whole
    message: str

    def __str__(self) -> str:
        return ": ".join(filter(None, (str(self.file), self.place, self.severity, self.message)))
