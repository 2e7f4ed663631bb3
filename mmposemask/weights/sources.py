"""From what a user names as a model to its weights and its config."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from mmengine import Config
from torch import nn

from mmposemask.config_files import find_config, load_config
from mmposemask.errors import InputError
from mmposemask.weights.checkpoint import Checkpoint
from mmposemask.weights.fetch import fetch
from mmposemask.weights.load import load_weights
from mmposemask.weights.model_index import find_published, suggest_published
from mmposemask.weights.read import read_checkpoint


@dataclass(frozen=True)
class NamedModel:
    checkpoint: Checkpoint
    config: Config | None  # a file that was run as Python; None where the checkpoint's own serves
    published: bool  # whether the package's index pairs these weights with this config

    @cached_property
    def described(self) -> Checkpoint:
        """The checkpoint, with the config that applies in place of its own."""
        return (
            replace(self.checkpoint, config=self.config.to_dict())
            if self.config
            else self.checkpoint
        )

    def load_into(self, model: nn.Module, unused: Sequence[str] = ()) -> None:
        if self.published:
            # The index vouches for the pair, though some files carry leftovers of their training.
            load_weights(model, replace(self.checkpoint, config={}), unused=[".*"])
        else:
            load_weights(model, self.checkpoint, unused=unused)


def read_model(package: str, source: str, config: str | Path | None, option: str) -> NamedModel:
    """`source` is a name in `package`'s model index, or any source of weights that we read.

    `config` is a file, or the name of a published config or of ours. `option`, such as `--pose`,
    is how the user named the model, for messages.
    """
    if source.endswith(".py"):
        raise InputError(f"{source}: give a config as {option}-config, and weights as {option}")
    is_name = not ({"/", ":"} & set(source) or source.endswith((".pth", ".pt")))
    published = None
    if is_name and not Path(source).exists() and not (published := find_published(package, source)):
        hint = suggest_published(package, source)
        raise InputError(f"{source}: neither a file nor a model of {package}; {hint}")
    weights = published.weights if published else source
    settings = read_config(package, config) if config else None  # before a long download
    if "://" in weights:
        try:
            fetch(weights)
        except InputError as error:
            raise InputError(f"{error} with {option} FILE") from error
    checkpoint = read_checkpoint(weights)

    # A published file that was downloaded by hand is known by its name. Many have no config inside.
    published = published or find_published(package, Path(weights).name)
    if published and not config:
        return NamedModel(checkpoint, read_config(package, published.config), published=True)
    if not config and not checkpoint.model:
        raise InputError(f"{source}: has no config inside; give one with {option}-config")
    return NamedModel(checkpoint, settings, published=False)


def read_config(package: str, config: str | Path) -> Config:
    """From a file, or by the name of one of `package`'s published configs or of ours."""
    path = Path(config).expanduser()
    if not path.is_file():
        if path.name != str(config):
            raise InputError(f"{config}: no such config file")
        published = find_published(package, path.name.removesuffix(".py"))
        path = published.config if published else find_config(path.name)
    if "model" not in (loaded := load_config(path)):
        raise InputError(f"{config}: describes no model; give the config that it was trained with")
    return loaded
