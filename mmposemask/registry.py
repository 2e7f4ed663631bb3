"""Our registries: children of MMEngine's, so that any config can name `mmposemask.SomePart`."""

from mmengine import registry as root


def _child(parent: root.Registry, package: str) -> root.Registry:
    return root.Registry(
        parent.name, parent=parent, scope="mmposemask", locations=[f"mmposemask.{package}"]
    )


MODELS = _child(root.MODELS, "models")
DATASETS = _child(root.DATASETS, "datasets")
TRANSFORMS = _child(root.TRANSFORMS, "datasets")
DATA_SAMPLERS = _child(root.DATA_SAMPLERS, "datasets")
METRICS = _child(root.METRICS, "engine")
HOOKS = _child(root.HOOKS, "engine")
