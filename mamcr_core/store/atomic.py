"""Writing files so that a reader, or a failure, meets either all the old ones or all the new ones."""

import os
import secrets
import shutil
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path

from mamcr_core.errors import InputError


def check_spared(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    """Refuses outputs of which one would overwrite an input."""
    existing = [path for path in inputs if path.exists()]
    for path in outputs:
        if path.exists() and any(map(path.samefile, existing)):
            raise InputError(f"{path} is an input of this audit, and would be overwritten. Choose another place.")


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Writes all the files or none. A file that is replaced keeps its permissions, and a link keeps pointing to it."""
    token = secrets.token_hex(4)
    places = {path: path.resolve() for path in contents}

    def beside(place: Path, ending: str) -> Path:
        return place.with_name(f".{place.name}.{token}.{ending}")

    try:
        with ExitStack() as undo:
            for path, place in places.items():
                undo.callback(beside(place, "new").unlink, missing_ok=True)
                _write(beside(place, "new"), contents[path], like=place)
            for path, place in places.items():  # noqa: B007 (the message names the path)
                if place.exists() and len(places) > 1:
                    place.rename(beside(place, "old"))
                    undo.callback(beside(place, "old").replace, place)
                beside(place, "new").replace(place)
                undo.callback(place.unlink)
            undo.pop_all()
    except OSError as error:
        raise type(error)(error.errno, f"{error.strerror or error}. No file was changed", str(path)) from error
    for place in places.values():
        beside(place, "old").unlink(missing_ok=True)


def _write(path: Path, content: bytes, like: Path) -> None:
    if like.exists():
        like.open("ab").close()  # fails if it is locked, read-only or a folder, which a rename would not respect
    with path.open("xb") as file:
        if like.exists():
            shutil.copymode(like, path)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
