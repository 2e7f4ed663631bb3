# A short run on your own frames and their reconstructions, small enough for a CPU.
# It starts from DINOv2; add `load_from` to start from a trained six-head ViTPose-S.
_base_ = "sidecar_vit-b_classpose-256x192.py"

model = dict(
    backbone=dict(
        arch="deit-small",
        drop_path_rate=0.1,
        init_cfg=dict(checkpoint="hf:facebook/dinov2-small"),
    ),
    head=dict(in_channels=384),
)
train_dataloader = dict(
    batch_size=16, dataset=dict(datasets=[_base_.class_pose, _base_.reconstructions])
)
test_dataloader = dict(dataset=dict(bbox_file=None))  # labelled boxes: no detector is needed

optim_wrapper = dict(optimizer=dict(lr=1e-4), paramwise_cfg=dict(layer_decay_rate=0.8))
param_scheduler = [
    dict(type="LinearLR", start_factor=0.01, by_epoch=False, end=50),
    dict(type="CosineAnnealingLR", by_epoch=False),
]
train_cfg = dict(max_epochs=20, val_interval=1)
auto_scale_lr = dict(base_batch_size=16)
