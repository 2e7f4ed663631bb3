"""How a share from 0 to 1 is written for people."""


def shown(share: float | None, digits: int = 3) -> str:
    """None stands for nothing to score."""
    return "n/a" if share is None else f"{share:.{digits}f}"
