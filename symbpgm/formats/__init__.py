"""Model files, and other libraries' models. A format's module is imported when it is needed."""

import importlib
from typing import TYPE_CHECKING, Any

from symbpgm.formats.registry import read, write

if TYPE_CHECKING:
    from symbpgm.formats.peers import from_peer
    from symbpgm.formats.spgm import spgm_text
    from symbpgm.formats.uai import read_evidence

__all__ = ["from_peer", "read", "read_evidence", "spgm_text", "write"]
_LATER = {"from_peer": "peers", "read_evidence": "uai", "spgm_text": "spgm"}


def __getattr__(name: str) -> Any:
    if name not in _LATER:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_LATER[name]}"), name)
