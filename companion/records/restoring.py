"""Puts a backup back. Games and events are added to those that are stored."""

import tempfile
from contextlib import closing
from itertools import count
from math import inf
from pathlib import Path

from companion.records.archives import DATABASES, EVENTS_OF, RECORDS, unpack
from companion.records.backups import Say, write_backup
from companion.records.database import SIDE_FILES, Damaged, Unusable, back_up, backup_path, explained, remove
from companion.records.deletions import Deletion
from companion.records.event_files import check_events, forget_in_events, merge_events
from companion.records.merging import merge
from companion.records.opening import sound_copy
from companion.records.restored_files import place_files
from companion.records.store import Store
from hardware.errors import InputError
from hardware.files import file_errors, put_in_place, replacing, set_aside

SCRATCH, BEFORE = ".restore-", "before-restore-{}.zip"


def restore_backup(folder: Path, backup: Path, say: Say = lambda _: None) -> Path:
    """Nothing changes unless the backup is usable. Gives the backup that was made of the folder first."""
    with file_errors(folder):
        room = tempfile.TemporaryDirectory(prefix=SCRATCH, dir=folder)
    with room as name:
        scratch = Path(name)
        with file_errors(backup):
            files = unpack(backup, scratch)
            _check_databases(files, say)
        _merge_databases(folder, scratch, files, say)
        before = next(path for n in count(1) if not (path := folder / BEFORE.format(n)).exists())
        with replacing(before) as file:
            write_backup(folder, file)
        plain = {name: draft for name, draft in files.items() if name not in DATABASES}
        place_files(folder, backup, scratch, plain, _has_games(folder / RECORDS), say)
        for name in filter(files.get, DATABASES):
            with file_errors(path := folder / name):
                for suffix in SIDE_FILES:
                    Path(f"{path}{suffix}").unlink(missing_ok=True)
                put_in_place(files[name], path)
    for name in EVENTS_OF.keys() & files:
        try:
            back_up(folder / name, even_if_fresh=True, give_up=lambda: False)
        except InputError as error:
            say(f"The records have no fresh automatic backup ({error}).")
    return before


def _check_databases(files: dict[str, Path], say: Say) -> None:
    try:
        for records, events in EVENTS_OF.items():
            if path := files.get(records):
                if notice := sound_copy(path, copy := path.with_suffix(".sound")):
                    say(f"In the backup, {notice}")
                remove(path)
                copy.rename(path)
            if events in files:
                check_events(files[events])
    except Damaged as error:
        raise InputError(f"the backup is damaged ({error})") from error


def _has_games(records: Path) -> bool:
    if not records.exists():
        return False
    with closing(Store(records)) as store:
        return bool(store.recent(1))


def _merge_databases(folder: Path, scratch: Path, files: dict[str, Path], say: Say) -> None:
    """The backup's files take in what is stored, and lose the players who were deleted since it was made."""
    deleted_for_real: list[Deletion] = []
    for records, events in EVENTS_OF.items():
        deleted = list(deleted_for_real)
        if (folder / records).exists() or backup_path(folder / records).exists():
            with closing(_sound_store(folder / records)) as present, closing(_sound_store(scratch / records)) as backup:
                if present.notice:
                    say(present.notice)
                with explained(folder / records):
                    deleted += present.roster.deletions.unknown_to(backup.roster.deletions)
                    if (lacked := merge(present, backup, deleted_for_real)) and records in files:
                        say(f"Games in {records} that the backup lacks are kept: {lacked}.")
        elif records in files:
            with closing(_sound_store(files[records])) as backup, explained(files[records]):
                for deletion in deleted:
                    backup.roster.repeat_deletion(deletion)
        if deleted and records in files:
            with closing(_sound_store(files[records])) as backup:
                backup.compact()
            if records == RECORDS:
                say(
                    f"Players who were deleted after this backup was made stay deleted: {len(deleted)}. To get their "
                    "runs back, restore the backup into an empty data folder, export them there, and import them here."
                )
        if records == RECORDS:
            deleted_for_real = deleted
        if events in files:
            forget_in_events(files[events], deleted)
            _merge_present_events(folder / events, files[events], say)


def _sound_store(path: Path) -> Store:
    store = Store(path, check_up_to=inf)
    if store.trouble:
        store.close()
        raise Unusable(store.trouble)
    return store


def _merge_present_events(present: Path, draft: Path, say: Say) -> None:
    if present.exists():
        try:
            check_events(present)
            merge_events(present, draft)
        except Damaged as error:
            with file_errors(present):
                say(f"{error}. It is kept as {set_aside(present, *SIDE_FILES).name}.")
