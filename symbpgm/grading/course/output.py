"""Writing many files into a folder, none of them over an input."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any

from symbpgm import files
from symbpgm.errors import Error, listing
from symbpgm.explain.document import Document
from symbpgm.render.documents import EXTENSIONS, pdf, render

Track = Callable[[Sequence[Any], str], Iterable[Any]]  # goes through items, and shows progress under a label
Job = tuple[Path, Callable[[], str | bytes]]  # a file, and what makes its content
FORMS = ("html", "pdf", "tex", "md", "txt")
_WRITERS = 8  # replacing a file waits for the disk, so several are written at once


def require_form(form: str) -> None:
    if form not in FORMS:
        raise Error(f"there is no format {form}; choose {listing(FORMS, 'or')}")


def content_of(document: Document, form: str) -> str | bytes:
    return pdf(document) if form == "pdf" else render(document, EXTENSIONS[f".{form}"])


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
    with ThreadPoolExecutor(_WRITERS) as pool:
        writing: deque[Future[None]] = deque()
        for path, make in track(jobs, "writing"):
            writing.append(pool.submit(files.write, path, make()))
            if len(writing) > 4 * _WRITERS:
                writing.popleft().result()
        for future in writing:
            future.result()
    return [path for path, _ in jobs]


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
