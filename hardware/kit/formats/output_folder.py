"""Puts a build into a folder whole or not at all, and never over a file that it did not write."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from hardware.base.errors import InputError
from hardware.base.files import file_errors, parse_json, read_text, write_json

MANIFEST = ".pajaggle-build.json"
FORMAT = 1


class Manifest(msgspec.Struct):
    """The files that an earlier build wrote, and so may be replaced."""

    format: int
    files: dict[str, str]  # each file that the build wrote, and its digest


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Gives an empty folder to write in. What is written there then replaces the last build in `folder`."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    try:
        with file_errors(folder):
            folder.mkdir(parents=True, exist_ok=True)
            scratch = Path(tempfile.mkdtemp(dir=folder, prefix=".building-"))
        try:
            ours = _unchanged_files(folder)
            (scratch / "new").mkdir()
            with file_errors(folder):
                yield scratch / "new"
                _swap(folder, scratch / "new", scratch / "old", ours)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    except BaseException:
        for path in missing:
            with suppress(OSError):
                path.rmdir()
        raise


def files_in(folder: Path) -> list[str]:
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unchanged_files(folder: Path) -> set[str]:
    """The last build's files that nobody has edited since: only these may be replaced or removed."""
    manifest, root = folder / MANIFEST, folder.resolve()
    if not manifest.exists():
        return set()
    with file_errors(manifest):
        listed = parse_json(read_text(manifest), Manifest, FORMAT).files
        present = {name: path for name in listed if (path := root / name).is_file()}
        inside = {name: path for name, path in present.items() if path.resolve() == path and root in path.parents}
        return {MANIFEST, *(name for name, path in inside.items() if _digest(path) == listed[name])}


def _swap(folder: Path, new: Path, old: Path, ours: set[str]) -> None:
    written = {name: _digest(new / name) for name in files_in(new)}
    write_json(new / MANIFEST, Manifest(FORMAT, written))
    names = [*written, MANIFEST]
    if blocked := sorted({path for name in names if name not in ours and (path := _in_the_way(folder, name))}):
        more = f" (and {len(blocked) - 1} more)" if len(blocked) > 1 else ""
        raise InputError(
            f"{blocked[0]}{more} is in the way: no build wrote it, or it was edited since. "
            "Nothing was changed; move it, or choose another --output"
        )
    moves = [*((folder / name, old / name) for name in ours), *((new / name, folder / name) for name in names)]
    done: list[tuple[Path, Path]] = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        raise
    finally:
        _prune(folder, [*ours, *names])


def _in_the_way(folder: Path, name: str) -> str | None:
    if (folder / name).exists() or (folder / name).is_symlink():
        return name
    parents = ((parent, folder / parent) for parent in Path(name).parents[:-1])
    return next((parent.as_posix() for parent, path in parents if path.is_symlink() or path.is_file()), None)


def _prune(folder: Path, names: list[str]) -> None:
    """Remove the build's folders that are now empty, deepest first."""
    for parent in sorted({parent for name in names for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / parent).rmdir()
