import importlib
import importlib.util
import sys
from importlib.machinery import SourceFileLoader

import pytest

from mmposemask.compat.import_hook import after_import


@pytest.fixture(autouse=True)
def patient(tmp_path, monkeypatch):
    (tmp_path / "patient.py").write_text("state = 'ill'")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    yield
    sys.modules.pop("patient", None)
    sys.modules.pop("nobody", None)


def cure(module):
    module.state = "well"


def test_the_importer_sees_the_mended_module_with_its_own_loader():
    after_import("patient", cure)
    assert importlib.util.find_spec("patient")
    assert "patient" not in sys.modules
    module = importlib.import_module("patient")
    assert module.state == "well"
    assert type(module.__loader__) is type(module.__spec__.loader) is SourceFileLoader


def test_a_module_that_is_loaded_already_is_mended_at_once():
    module = importlib.import_module("patient")
    after_import("patient", cure)
    assert module.state == "well"


def test_a_missing_module_is_created_only_on_request():
    after_import("nobody", cure)
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("nobody")
    after_import("nobody", cure, create=True)
    assert importlib.import_module("nobody").state == "well"
