"""Look a published model up in the index that an OpenMMLab package ships."""

import re
from dataclasses import dataclass
from difflib import get_close_matches
from importlib.util import find_spec
from pathlib import Path

import yaml


@dataclass(frozen=True)
class PublishedModel:
    config: Path
    weights: str  # a URL


def find_published(package: str, name: str) -> PublishedModel | None:
    """The model with that name or alias, as `mim search PACKAGE` lists them, or file name."""
    root = _shipped_files(package)
    for text in _metafiles(root):
        if name.lower() not in text.lower():  # parsing them all takes seconds
            continue
        for model in yaml.safe_load(text).get("Models", []):
            aliases = model.get("Alias", [])
            names = [model["Name"], *([aliases] if isinstance(aliases, str) else aliases)]
            names.append(str(model.get("Weights")).rpartition("/")[2])
            if name.lower() in map(str.lower, names) and model.get("Weights"):
                return PublishedModel(root / model["Config"], model["Weights"])
    return None


def suggest_published(package: str, name: str) -> str:
    """A hint for a name that is not in the index."""
    names = re.findall(r"\bName: (\S+)", "\n".join(_metafiles(_shipped_files(package))))
    close = get_close_matches(name, names, n=1)
    return f"did you mean {close[0]}?" if close else f"`mim search {package}` lists the names"


def _shipped_files(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is not installed"
    return Path(spec.origin).parent / ".mim"


def _metafiles(root: Path) -> list[str]:
    paths = [
        root / name for name in yaml.safe_load((root / "model-index.yml").read_bytes())["Import"]
    ]
    return [path.read_text("utf-8") for path in paths if path.exists()]
