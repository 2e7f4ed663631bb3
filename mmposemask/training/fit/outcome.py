"""What a run of `fit` found."""

from collections.abc import Mapping
from dataclasses import dataclass

from mmposemask.evaluation import Scores
from mmposemask.labels import Labels
from mmposemask.reports.shares import shown

BEFORE, AFTER = "before", "after"
GIVEN_BOXES, DETECTED_BOXES = "given boxes", "detected boxes"


@dataclass(frozen=True)
class Note:
    text: str
    warns: bool = False


@dataclass(frozen=True)
class Outcome:
    splits: Mapping[str, Labels]
    scores: Mapping[tuple[str, str], Scores]  # on the test split, by kind of box and by moment
    predictions: Labels  # of the final model on the test split, with given boxes
    notes: tuple[Note, ...]  # which model was handed back, and what limits the scores

    def rows(self) -> list[list[str]]:
        """A table of the scores, with its header."""
        measures = self.scores[GIVEN_BOXES, AFTER].overall.measures()
        return [["Test split", *measures]] + [
            [f"{boxes}, {moment}", *map(shown, scores.overall.measures().values())]
            for (boxes, moment), scores in self.scores.items()
        ]

    def summary(self) -> str:
        table = [
            f"{name:<24}" + "".join(f"{cell:>7}" for cell in cells) for name, *cells in self.rows()
        ]
        return "\n".join([*table, "", *(note.text for note in self.notes)])

    def as_dict(self) -> dict[str, object]:
        nested: dict[str, dict[str, object]] = {}
        for (boxes, moment), scores in self.scores.items():
            nested.setdefault(boxes.replace(" ", "_"), {})[moment] = scores.as_dict()
        return {**nested, "notes": [note.text for note in self.notes]}
