"""Turn the name of some weights into a local file or folder."""

import re
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import torch

from mmposemask.errors import InputError
from mmposemask.outputs import text_digest

HUB_PREFIX = "hf:"
_HUB_FILES = ["config.json", "model.safetensors", "preprocessor_config.json"]
# OpenMMLab puts the start of a file's SHA-256 in its name, before or after a date. Eight digits
# that begin with 20 are taken for that date.
_HASH_IN_NAME = re.compile(r"[-_](?!20\d{6})([0-9a-f]{8})(?=[-_.])")


def fetch(source: str) -> Path:
    """A path as it is; a URL or `hf:<hub id>` from the cache, downloaded the first time only."""
    if source.startswith(HUB_PREFIX):
        return _from_hub(source.removeprefix(HUB_PREFIX))
    if urlsplit(source).scheme in ("http", "https"):
        return _from_url(source)
    path = Path(source).expanduser()
    if not path.exists():
        raise InputError(f"{source}: no such checkpoint; give a file, a URL or hf:<hub id>")
    return path


def _from_hub(repository: str) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    if Path(repository).is_dir():
        return Path(repository)
    # transformers caches a model without its processor, which holds the input's normalisation.
    # timm keeps that in the config.
    needed = _HUB_FILES[:2] if repository.startswith("timm/") else _HUB_FILES
    try:
        cached = [try_to_load_from_cache(repository, name) for name in needed]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        return Path(snapshot_download(repository, allow_patterns=_HUB_FILES))
    except (OSError, ValueError) as error:
        reason = str(error).strip().splitlines()[0]
        raise InputError(
            f"{HUB_PREFIX}{repository}: could not download https://huggingface.co/{repository} "
            f"({reason}); check the id, or give {HUB_PREFIX}<folder> with a local copy"
        ) from error


def _from_url(url: str) -> Path:
    name = PurePosixPath(urlsplit(url).path).name
    # Different addresses can end in the same name, such as `best.pth`.
    path = Path(torch.hub.get_dir(), "mmposemask", text_digest(url), name or "weights")
    if not path.is_file():
        path.parent.mkdir(parents=True, exist_ok=True)
        hashes = _HASH_IN_NAME.findall(name)
        try:
            torch.hub.download_url_to_file(url, str(path), hashes[-1] if hashes else None)
        except (OSError, RuntimeError) as error:
            raise InputError(
                f"could not download {url} ({error}); fetch it another way and give the file"
            ) from error
    return path
