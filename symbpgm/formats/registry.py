"""Which module reads a file, by the file's extension."""

import importlib
import os
from pathlib import PurePath
from types import ModuleType

from symbpgm import files
from symbpgm.errors import Error, listing
from symbpgm.models.network import Network

_MODULES = {".spgm": "spgm", ".bif": "bif"}


def read(path: files.PathLike) -> Network:
    """The model in a file. What the reader has to say about it is in the model's `notes`."""
    network: Network = _module(path).read(path)
    return network


def _module(path: files.PathLike) -> ModuleType:
    extension = PurePath(os.fspath(path).lower().removesuffix(".gz")).suffix
    if extension not in _MODULES:
        raise Error(f"cannot tell the format of {path}; its name must end in {listing(_MODULES, 'or')}")
    return importlib.import_module(f"symbpgm.formats.{_MODULES[extension]}")
