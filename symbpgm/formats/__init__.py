"""Model files. A format's module is imported when a file needs it."""

from symbpgm.formats.registry import read

__all__ = ["read"]
