"""Call a function on a module as soon as that module has been imported."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Callback = Callable[[ModuleType], None]


def after_import(name: str, callback: Callback, *, create: bool = False) -> None:
    """Call `callback` on module `name`: now if it is loaded, or else before its importer sees it.

    With `create`, a module that is not installed is imported as an empty package for the callback
    to fill.
    """
    if module := sys.modules.get(name):
        callback(module)
    else:
        sys.meta_path.insert(0, _Finder(name, callback, create))


class _Finder:
    """Finds one module through the finders behind it, and adds the callback to its loader."""

    def __init__(self, name: str, callback: Callback, create: bool) -> None:
        self.name, self.callback, self.create = name, callback, create

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name != self.name:
            return None
        behind = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (other.find_spec(name, path, target) for other in behind)), None)
        if spec is None and self.create:
            spec = ModuleSpec(name, None, is_package=True)
        if spec is not None:
            spec.loader = _Loader(spec.loader, self.callback)  # type: ignore[assignment]
        return spec


class _Loader:
    """The module's own loader, if it has one, followed by the callback."""

    def __init__(self, loader: Any, callback: Callback) -> None:
        self._loader, self._callback = loader, callback

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._loader.create_module(spec) if self._loader else None

    def exec_module(self, module: Any) -> None:
        if self._loader:
            # pkg_resources and others look a module's files up by the type of its loader.
            module.__loader__ = module.__spec__.loader = self._loader
            self._loader.exec_module(module)
        self._callback(module)
