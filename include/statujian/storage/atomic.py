"""Writes that a reader sees whole or not at all, wherever the writer is killed.

Callers hold the day's lock, so a draft has a fixed name, and the next attempt clears what a killed one left.
"""

import filecmp
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import compress
from pathlib import Path

DRAFTS = ".*.draf"

Original = Path | Callable[[Path], None]
"""A file, or what writes one."""


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Yields a draft to write, which then replaces `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = _draft_of(path)
    try:
        yield draft
        _flush(draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """Yields an empty draft to fill, which then becomes `path`."""
    draft = _draft_of(path)
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        yield draft
        for file in draft.iterdir():
            _flush(file)
        draft.rename(path)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def mirror(originals: Mapping[str, Original], folder: Path) -> None:
    """Puts plain copies in `folder`. All are drafted first, then swapped in one quick pass, in the order given.

    They are copies, not links, so that saving over one cannot alter the archive.
    """
    copies = [folder / name for name in originals]
    try:
        with ThreadPoolExecutor(2) as pool:
            drafted = list(pool.map(_draft_copy, originals.values(), copies))
        for copy in compress(copies, drafted):
            _draft_of(copy).replace(copy)
    finally:
        for copy in copies:
            _draft_of(copy).unlink(missing_ok=True)


def _draft_copy(original: Original, copy: Path) -> bool:
    """Gives whether the draft is to replace the copy."""
    copy.parent.mkdir(parents=True, exist_ok=True)
    if callable(original):
        original(_draft_of(copy))
        return not _equals(copy, _draft_of(copy))
    if _equals(copy, original):
        return False
    shutil.copyfile(original, _draft_of(copy))
    return True


def _equals(copy: Path, original: Path) -> bool:
    return copy.exists() and filecmp.cmp(copy, original, shallow=False)


def _draft_of(path: Path) -> Path:
    return path.with_name(DRAFTS.replace("*", path.name))


def _flush(path: Path) -> None:
    """Without this, a power cut can leave the new name on an empty file."""
    with path.open("rb+") as file:
        os.fsync(file.fileno())
