# Section 4.2 of the paper: a frozen MAE reconstructs each batch, in place of stored images.
_base_ = "sidecar_vit-b_classpose-256x192.py"

model = dict(
    data_preprocessor=dict(
        type="mmposemask.ReconstructingPreprocessor",
        mae="work_dirs/posemask-mae_vit-b_coco/epoch_2000.pth",
    )
)
train_pipeline = [
    *_base_.train_pipeline[:-1],
    dict(type="mmposemask.PoseMask"),
    dict(type="PackPoseInputs", meta_keys=("id", "img_id", "img_path", "mask")),
]
train_dataloader = dict(
    batch_size=16,  # each batch is doubled
    dataset=dict(datasets=[_base_.coco, _base_.class_pose], pipeline=train_pipeline),
)
auto_scale_lr = dict(base_batch_size=64)
