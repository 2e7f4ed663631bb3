"""Load weights under the stock scripts so that they fit, or not at all."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from mmengine.hooks import Hook
from mmengine.runner import BaseLoop, Runner
from mmpose.models import HeatmapHead

from mmposemask.engine.hooks import bare_model
from mmposemask.errors import InputError
from mmposemask.models.joint_layers import for_joints
from mmposemask.registry import HOOKS
from mmposemask.skeleton import COCO, Skeleton
from mmposemask.weights import Checkpoint, from_contents, load_weights


@HOOKS.register_module()
class StrictLoadHook(Hook):
    """Send `load_from`, `--resume` and a test's checkpoint through our loader.

    Stock loading only warns about tensors that do not fit, and carries on with random ones. It
    also takes joints by position; here, starting weights follow their names, and a test refuses
    joints in another order than the checkpoint's.

    Args:
        may_differ: Regular expressions for tensors that may be missing, extra or of another
            shape when training starts, such as a head for other classes.
    """

    priority = "LOW"  # after EMAHook, which swaps the tensors that are to be loaded

    def __init__(self, may_differ: Sequence[str] = ()) -> None:
        self.may_differ = may_differ

    def before_run(self, runner: Runner) -> None:
        head, joints = getattr(bare_model(runner), "head", None), _trained_joints(runner)
        # Some codecs have several maps a joint.
        if joints and isinstance(head, HeatmapHead) and head.out_channels % len(joints):
            raise InputError(
                f"the training data has {len(joints)} keypoints a person and the model "
                f"{head.out_channels}; set model.head.out_channels={len(joints)}"
            )

    def after_load_checkpoint(self, runner: Runner, checkpoint: dict) -> None:
        model, training = bare_model(runner), _is_training(runner)
        loaded = from_contents(checkpoint, runner._load_from or "the latest checkpoint")
        own, wanted = _joints(loaded.dataset_meta) or COCO, _trained_joints(runner)  # as `predict`
        if wanted and own.keys != wanted.keys:
            loaded = replace(loaded, tensors=for_joints(loaded.tensors, own, wanted))
        if not training:
            _check_joint_order(loaded, runner)
        load_weights(
            model, loaded, training=training, may_differ=self.may_differ if training else ()
        )
        checkpoint["state_dict"] = model.state_dict()  # what `Runner` goes on to load
        checkpoint.get("meta", {}).pop("config", None)  # on resuming, it would run this as Python


def _check_joint_order(checkpoint: Checkpoint, runner: Runner) -> None:
    loops = [loop for loop in (runner._test_loop, runner._val_loop) if isinstance(loop, BaseLoop)]
    own = _joints(checkpoint.dataset_meta)
    tested = _joints(getattr(loops[0].dataloader.dataset, "metainfo", {})) if loops else None
    # Another number of joints shows in the shapes, or is meant: `output_keypoint_indices`.
    if own and tested and len(own) == len(tested) and not own.lines_up_with(tested):
        raise InputError(
            f"{checkpoint.source}: has its joints in another order than the dataset's `metainfo`; "
            "use the config that it was trained with"
        )


def _is_training(runner: Runner) -> bool:
    return isinstance(runner._train_loop, BaseLoop)  # only `train` builds the loop


def _trained_joints(runner: Runner) -> Skeleton | None:
    dataset = runner.train_dataloader.dataset if _is_training(runner) else None
    return _joints(getattr(dataset, "metainfo", {}))


def _joints(dataset_meta: Mapping[str, Any]) -> Skeleton | None:
    return Skeleton.from_metainfo(dataset_meta) if "keypoint_id2name" in dataset_meta else None
