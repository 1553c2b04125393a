"""Discovery of one-file extensions: models, feature groups, classifiers and file formats."""

import pkgutil
from importlib import import_module
from typing import Any


def collect(package: str, attribute: str) -> list[Any]:
    """The value of `attribute` in each module of `package` that defines it, in order of module name."""
    found = pkgutil.iter_modules(import_module(package).__path__)
    modules = [import_module(f"{package}.{module.name}") for module in found]
    return [getattr(module, attribute) for module in modules if hasattr(module, attribute)]
