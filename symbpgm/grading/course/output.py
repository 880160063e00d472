"""Writing many files into a folder, none of them over an input."""

import hashlib
import os
from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence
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
_LEDGER = ".written"  # a digest and a name for each file that was written into the folder
_WRITERS = 8  # replacing a file waits for the disk, so several are written at once


def require_form(form: str) -> None:
    if form not in FORMS:
        raise Error(f"there is no format {form}; choose {listing(FORMS, 'or')}")


def content_of(document: Document, form: str) -> str | bytes:
    return pdf(document) if form == "pdf" else render(document, EXTENSIONS[f".{form}"])


def write_all(folder: Path, jobs: Sequence[Job], inputs: Iterable[Path], track: Track) -> list[Path]:
    """Nothing is written unless every file may be."""
    protected = set(map(_identity, inputs)) - {None}
    for path, _ in jobs:
        if _identity(path) in protected:
            raise Error(f"writing {path} would replace an input; choose another folder with -o")
    for parent in dict.fromkeys(path.parent for path, _ in jobs):
        try:
            parent.mkdir(parents=True, exist_ok=True)
        except (OSError, ValueError) as error:
            raise Error(f"cannot make the folder {parent}: {getattr(error, 'strerror', None) or error}") from None
    written = {}
    with ThreadPoolExecutor(_WRITERS) as pool:
        writing: deque[Future[None]] = deque()
        for path, make in track(jobs, "writing"):
            content = made.encode() if isinstance(made := make(), str) else made
            written[path.relative_to(folder).as_posix()] = _digest(content)
            writing.append(pool.submit(files.write, path, content))
            if len(writing) > 4 * _WRITERS:
                writing.popleft().result()
        for future in writing:
            future.result()
    _remove_outdated(folder, written, protected)
    return [path for path, _ in jobs]


def _remove_outdated(folder: Path, written: dict[str, str], protected: Collection[object]) -> None:
    """An earlier run's sheets or feedback would be handed out with the new ones. A file that was edited stays."""
    ledger, kinds = folder / _LEDGER, set(map(_kind, written))
    lines = files.read_text(ledger).text.splitlines() if ledger.exists() else []
    earlier = {name: digest for digest, _, name in (line.partition(" ") for line in lines)}
    for name in earlier.keys() - written.keys():
        if _kind(name) in kinds:
            path, digest = folder / name, earlier.pop(name)
            if path.is_file() and _identity(path) not in protected and _digest(files.read_bytes(path)) == digest:
                try:
                    path.unlink()
                except OSError as error:
                    raise Error(f"cannot remove {path}, which is out of date: {error.strerror}") from None
    if written:
        files.write(ledger, "".join(f"{digest} {name}\n" for name, digest in (earlier | written).items()))


def _kind(name: str) -> str:
    """The same for sheets/1.pdf and sheets.csv."""
    return name.partition("/")[0].partition(".")[0]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def same_file(first: files.PathLike, second: files.PathLike) -> bool:
    return (found := _identity(first)) is not None and found == _identity(second)


def _identity(path: files.PathLike) -> tuple[int, int] | None:
    """The same for every name of one file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino
