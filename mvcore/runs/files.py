"""Writing a file so that a crash leaves the old one or the new one, never a part."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO


def is_stream(path: Path) -> bool:
    """A pipe or a device must be written to, not replaced, even if a shell points it at a file."""
    return path.as_posix().startswith(("/dev/std", "/dev/fd/")) or (
        path.exists() and not path.is_file()
    )


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Write beside ``path``, and take its place only once all is on the disk."""
    target = Path(path)
    if is_stream(target):
        with target.open("ab") as file:
            yield file
        return
    target = target.resolve()
    draft = target.with_name(f".mvcore-{uuid.uuid4().hex[:12]}.part")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
