# ViTPose-B under the paper's fine-tuning: COCO, Class Pose and reconstructions, batch 128 over
# four GPUs.
_base_ = (
    "mmpose::body_2d_keypoint/topdown_heatmap/coco/td-hm_ViTPose-base_8xb64-210e_coco-256x192.py"
)
custom_imports = dict(imports=["mmposemask", *_base_.custom_imports.imports])

model = dict(
    backbone=dict(
        type="mmposemask.PoseViT",
        init_cfg=dict(checkpoint="work_dirs/posemask-mae_vit-b_coco/epoch_2000.pth"),
    )
)
# For the ViT-L configs: the drop path and layer decay of mmpose's ViTPose-L.
vit_l = dict(
    backbone=dict(
        arch="large",
        drop_path_rate=0.5,
        init_cfg=dict(checkpoint="work_dirs/posemask-mae_vit-l_coco/epoch_2000.pth"),
    ),
    head=dict(in_channels=1024),
)
vit_l_decay = dict(paramwise_cfg=dict(num_layers=24, layer_decay_rate=0.8))

coco = dict(
    type="CocoDataset",
    data_root="data/coco/",
    ann_file="annotations/person_keypoints_train2017.json",
    data_prefix=dict(img="train2017/"),
)
class_pose = dict(
    type="mmposemask.ClassPoseDataset",
    data_root="data/class_pose/",
    ann_file="annotations/train.json",
    data_prefix=dict(img="images/"),
)
reconstructions = dict(class_pose, data_root="data/reconstructions/", ann_file="annotations.json")

# The stock steps. Three are our faster ones, which give the same samples.
train_pipeline = [
    dict(type="mmposemask.LoadPersonRegion"),
    *_base_.train_pipeline[1:4],
    dict(type="mmposemask.RandomBBoxTransform"),
    dict(_base_.train_pipeline[5], type="mmposemask.TopdownAffine"),
    *_base_.train_pipeline[6:],
]
val_pipeline = [dict(type="mmposemask.LoadFrame"), *_base_.val_pipeline[1:]]
train_dataloader = dict(
    batch_size=32,
    dataset=dict(
        _delete_=True,
        type="CombinedDataset",
        metainfo=dict(from_file="configs/_base_/datasets/coco.py"),
        datasets=[coco, class_pose, reconstructions],
        pipeline=train_pipeline,
    ),
)
# Validation uses the labelled boxes; the test uses those that the detector's test run wrote.
held_out = dict(class_pose, ann_file="annotations/val.json", pipeline=val_pipeline)
val_dataloader = dict(dataset=dict(held_out, bbox_file=None))
test_dataloader = dict(dataset=dict(held_out, bbox_file="data/class_pose/detections/val.bbox.json"))
val_evaluator = dict(_delete_=True, type="mmposemask.CrowdMetric")
test_evaluator = dict(_delete_=True, type="mmposemask.CrowdMetric")

auto_scale_lr = dict(base_batch_size=128)
default_hooks = dict(
    checkpoint=dict(type="mmposemask.WholeCheckpointHook", interval=1, save_best="crowd/AP")
)
custom_hooks = [
    *_base_.custom_hooks,
    dict(type="mmposemask.StrictLoadHook"),
    dict(type="mmposemask.ValidateFirstHook"),
    dict(type="mmposemask.FiniteLossHook"),
    dict(type="mmposemask.FastTrainingHook"),
]
