from importlib.util import find_spec

import pytest

from mmposemask.inference.export import export

collect_ignore_glob = [] if find_spec("openvino") else ["test_*.py"]  # they need the extra `deploy`


@pytest.fixture(scope="session")
def exported(narrow_vitpose, tmp_path_factory):
    path = tmp_path_factory.mktemp("onnx") / "model.onnx"
    export(path, {"pose": narrow_vitpose[0]})
    return path
