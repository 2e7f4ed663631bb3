"""How long each stage runs by default, for the amount of data and the device."""

from dataclasses import dataclass

import torch


@dataclass(frozen=True)
class Length:
    """At most so many passes over the data, and at most so many samples."""

    epochs: float
    samples: int

    def samples_for(self, size: int, epochs: float | None) -> int:
        """For a dataset of `size`; the user's `epochs`, if given, have no cap."""
        wanted = min(self.epochs * size, self.samples) if epochs is None else epochs * size
        return max(1, round(wanted))


@dataclass(frozen=True)
class Budget:
    pose: Length
    mae: Length
    detector: Length  # in frames
    reconstructions: int
    validation_people: int  # what is scored between rounds
    unlabelled_frames: int
    batch_factor: int  # times the batch size of the shipped config

    @classmethod
    def for_device(cls, device: torch.device) -> "Budget":
        if device.type == "cpu":
            return cls(Length(20, 16_000), Length(5, 4_000), Length(3, 300), 1_000, 300, 60, 1)
        lengths = Length(40, 400_000), Length(40, 200_000), Length(12, 6_000)
        return cls(*lengths, 20_000, 4_000, 2_000, 2)
