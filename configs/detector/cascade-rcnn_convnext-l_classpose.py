# The paper's person detector. MMDetection's nearest model is a Cascade Mask R-CNN on ConvNeXt-S.
_base_ = [
    "mmdet::convnext/cascade-mask-rcnn_convnext-s-p4-w7_fpn_4conv1fc-giou_amp-ms-crop-3x_coco.py"
]
custom_imports = dict(imports=["mmposemask"])

data_root = "data/class_pose/"
imagenet_weights = (
    "https://download.openmmlab.com/mmclassification/v0/convnext/"
    "convnext-large_3rdparty_in21k_20220124-41b5a79f.pth"
)

model = dict(
    data_preprocessor=dict(pad_mask=False),
    backbone=dict(arch="large", drop_path_rate=0.7, init_cfg=dict(checkpoint=imagenet_weights)),
    neck=dict(in_channels=[192, 384, 768, 1536]),
    roi_head=dict(
        bbox_head=[dict(head, num_classes=1) for head in _base_.model.roi_head.bbox_head],
        mask_roi_extractor=None,
        mask_head=None,
    ),
    # A frame holds up to 200 people, and neighbours often overlap by more than the stock 0.5.
    test_cfg=dict(
        rpn=dict(nms_pre=2000, max_per_img=2000),
        rcnn=dict(nms=dict(iou_threshold=0.7), max_per_img=500),
    ),
)

train_pipeline = [
    dict(type="mmposemask.LoadFrame"),
    dict(type="LoadAnnotations", with_bbox=True),
    *_base_.train_pipeline[2:],  # the stock flips, scales and crops
]
test_pipeline = [
    dict(type="mmposemask.LoadFrame"),
    dict(type="Resize", scale=(1333, 800), keep_ratio=True),
    dict(
        type="PackDetInputs",
        meta_keys=("img_id", "img_path", "ori_shape", "img_shape", "scale_factor", "instances"),
    ),
]
frames = dict(
    _delete_=True,
    type="mmposemask.PersonBoxDataset",
    data_root=data_root,
    data_prefix=dict(img="images/"),
)
train_dataloader = dict(
    dataset=dict(frames, ann_file="annotations/train.json", pipeline=train_pipeline)
)
val_dataloader = dict(
    dataset=dict(frames, ann_file="annotations/val.json", pipeline=test_pipeline, test_mode=True)
)
test_dataloader = val_dataloader

val_evaluator = dict(_delete_=True, type="mmposemask.PersonBoxMetric")
test_evaluator = dict(val_evaluator, box_file=data_root + "detections/val.bbox.json")

# The stock wrapper needs CUDA; `--amp` brings it back.
optim_wrapper = dict(type="OptimWrapper")
# The stock 1000 steps of warm-up can be most of a run on a small dataset.
param_scheduler = [dict(_base_.param_scheduler[0], end=250), _base_.param_scheduler[1]]

default_hooks = dict(
    checkpoint=dict(
        type="mmposemask.WholeCheckpointHook",
        save_best="person/AP",
        rule="greater",
        max_keep_ckpts=2,
    )
)
custom_hooks = [dict(type="mmposemask.StrictLoadHook"), dict(type="mmposemask.FiniteLossHook")]
