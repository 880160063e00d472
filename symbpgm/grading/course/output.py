"""Writing many files into a folder, none of them over an input."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from symbpgm.errors import Error

Track = Callable[[Sequence[Any], str], Iterable[Any]]  # goes through items, and shows progress under a label
Job = tuple[Path, Callable[[Path], object]]  # a file, and what writes it


def untracked(items: Sequence[Any], label: str) -> Iterable[Any]:
    return items


def write_all(jobs: Sequence[Job], inputs: Iterable[Path], track: Track) -> list[Path]:
    """Nothing is written unless every file may be."""
    protected = set(map(_identity, inputs)) - {None}
    for path, _ in jobs:
        if _identity(path) in protected:
            raise Error(f"writing {path} would replace an input; choose another folder with -o")
    for folder in dict.fromkeys(path.parent for path, _ in jobs):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            raise Error(f"cannot make the folder {folder}: {getattr(error, 'strerror', None) or error}") from None
    for path, write in track(jobs, "writing"):
        write(path)
    return [path for path, _ in jobs]


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
