from types import SimpleNamespace

import pytest

from mmposemask.compat import checkpoints, mmcv_ops, multimodal
from mmposemask.skeleton import COCO


def test_importing_the_package_loads_none_of_the_stack(fresh_python):
    loaded = fresh_python("import sys, mmposemask; print(*sys.modules)").split()
    assert not {"numpy", "torch", "cv2", "mmengine", "mmcv", "mmpose"} & set(loaded)


def test_the_stack_imports_when_we_come_second_as_in_custom_imports(fresh_python):
    fresh_python("""
        import mmengine.runner
        import mmposemask
        import mmdet.models, mmpose.datasets, mmpose.evaluation, mmpose.models, mmpretrain.models
        from mmcv.utils import collect_env
        collect_env()
    """)


def test_configs_inherit_without_pkg_resources(fresh_python, tmp_path):
    (tmp_path / "child.py").write_text("_base_ = 'mmpose::_base_/default_runtime.py'")
    printed = fresh_python("""
        import sys
        sys.modules["pkg_resources"] = None
        from mmengine import Config
        import mmposemask
        print(Config.fromfile("child.py").default_scope)
    """)
    assert printed.strip() == "mmpose"


def test_a_working_xtcocotools_is_left_alone(fresh_python, tmp_path):
    (tmp_path / "xtcocotools").mkdir()
    for module in ("__init__", "mask", "coco"):
        (tmp_path / "xtcocotools" / f"{module}.py").touch()
    printed = fresh_python("import mmposemask, xtcocotools.coco as coco; print(coco.__name__)")
    assert printed.strip() == "xtcocotools.coco"


def test_an_xtcocotools_built_for_another_numpy_is_replaced(fresh_python, tmp_path):
    (tmp_path / "xtcocotools").mkdir()
    (tmp_path / "xtcocotools" / "__init__.py").touch()
    (tmp_path / "xtcocotools" / "mask.py").write_text("raise ValueError('dtype size changed')")
    printed = fresh_python("import mmposemask, xtcocotools.mask as mask; print(mask.__name__)")
    assert printed.strip() == "pycocotools.mask"


def test_the_compiled_mmcv_is_left_alone(monkeypatch):
    monkeypatch.setattr(mmcv_ops, "find_spec", lambda name: object())
    ext_loader = SimpleNamespace(load_ext="stock")
    assert not mmcv_ops.mend(ext_loader)
    assert ext_loader.load_ext == "stock"


@pytest.mark.parametrize(("transformers", "kept"), [("4.57.1", True), ("5.0.0rc1", False)])
def test_multimodal_models_go_only_under_transformers_5(monkeypatch, transformers, kept):
    monkeypatch.setattr(multimodal, "version", lambda name: transformers)
    dependency = SimpleNamespace(WITH_MULTIMODAL=True)
    multimodal.mend(dependency)
    assert dependency.WITH_MULTIMODAL is kept


def test_an_older_torch_is_left_alone():
    from torch.torch_version import TorchVersion

    assert not checkpoints.allow_mmengine_data(SimpleNamespace(__version__=TorchVersion("2.1.2")))


def test_a_written_config_still_flips_left_for_right(tmp_path):
    from mmengine import Config
    from mmpose.datasets.datasets.utils import parse_pose_metainfo

    Config({"metainfo": COCO.upper_body().to_metainfo("upper")}).dump(tmp_path / "config.py")
    written = parse_pose_metainfo(Config.fromfile(tmp_path / "config.py").metainfo)
    assert written["flip_indices"] == [0, 2, 1, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11]
