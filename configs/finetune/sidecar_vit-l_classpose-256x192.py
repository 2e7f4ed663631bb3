# The paper's fine-tuning with ViT-L, at the drop path and layer decay of mmpose's ViTPose-L.
_base_ = "sidecar_vit-b_classpose-256x192.py"

model = dict(
    backbone=dict(
        arch="large",
        drop_path_rate=0.5,
        init_cfg=dict(checkpoint="work_dirs/posemask-mae_vit-l_coco/epoch_2000.pth"),
    ),
    head=dict(in_channels=1024),
)
optim_wrapper = dict(paramwise_cfg=dict(num_layers=24, layer_decay_rate=0.8))
