# Continue the published ImageNet MAE, decoder included, on your own people.
_base_ = "posemask-mae_vit-b_coco.py"

# These three settings are the published model's own.
norm_cfg = dict(type="LN", eps=1e-12)
model = dict(
    backbone=dict(norm_cfg=norm_cfg),
    neck=dict(norm_cfg=norm_cfg),
    head=dict(norm_pix=False),
    init_cfg=[dict(type="Pretrained", checkpoint="hf:facebook/vit-mae-base")],
)

frames = dict(data_root="data/class_pose/", data_prefix=dict(img="images/"))
train_dataloader = dict(
    batch_size=16, num_workers=4, dataset=dict(ann_file="annotations/train.json", **frames)
)
val_dataloader = dict(dataset=dict(ann_file="annotations/val.json", **frames))

# The paper's rate would wreck a trained MAE.
optim_wrapper = dict(optimizer=dict(lr=2e-5))
param_scheduler = [
    dict(type="LinearLR", start_factor=0.01, by_epoch=False, end=30),
    dict(type="CosineAnnealingLR", by_epoch=False),
]
train_cfg = dict(max_epochs=20, val_interval=1)
auto_scale_lr = dict(base_batch_size=16)
