"""The pairing key, and the devices that have been paired."""

import hashlib
import hmac
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from companion.records.database import is_read_only
from companion.web.rights import Role
from hardware.base.errors import InputError
from hardware.base.files import file_errors, parse_json, read_text, write_json

FORMAT = 2  # format 1 has a key and no devices
MAX_DEVICES = 200
TABLE_SECONDS = 3 * 24 * 3600  # a weekend's fair


class PairedDevice(Struct, frozen=True):
    """A browser that has been paired."""

    id: str
    name: str
    role: Role
    token_hash: str
    paired_at: Annotated[float, Meta(ge=0, le=10**11)]  # seconds since 1970
    table: int | None = None  # the one that a table's phone may work

    @property
    def has_expired(self) -> bool:
        return self.role is Role.TABLE and time.time() > self.paired_at + TABLE_SECONDS


class StoredPairing(Struct, frozen=True):
    """The file that holds a key, and the devices."""

    format: int
    key: Annotated[str, Meta(pattern=r"^[\w-]{20,}\Z")]
    devices: tuple[PairedDevice, ...] = ()


class Pairing:
    """The key that makes a device an owner, and the devices. A change that the disk refuses lasts until the end."""

    def __init__(self, folder: Path, name: str = "pairing.json") -> None:
        self._path, self._one_change = folder / name, threading.Lock()
        self._stored = StoredPairing(FORMAT, new_secret())
        self._stamp: tuple[int, int, int] | None = None  # of the file that was last read
        if not self._path.exists() and not is_read_only(self._path):
            self._write(self._stored)
        self._read()

    def key(self) -> str:
        return self._read().key

    def devices(self) -> list[PairedDevice]:
        return [device for device in self._read().devices if not device.has_expired]

    def device_with(self, token: str) -> PairedDevice | None:
        token_hash = _hash(token)
        return next((device for device in self.devices() if device.token_hash == token_hash), None)

    def renew(self) -> None:
        """Make a new key, and shut out every device."""
        with self._one_change:
            self._write(StoredPairing(FORMAT, new_secret()))

    def change_key(self) -> None:
        """Make a new key, and keep the devices."""
        with self._one_change:
            self._write(StoredPairing(FORMAT, new_secret(), tuple(self.devices())))

    def admit(self, name: str, role: Role, table: int | None = None, earlier_token: str = "") -> str:
        """Pair a device, and return its token. It takes the place of its own earlier pairing, and of the table's."""
        token, earlier = new_secret(), _hash(earlier_token)
        with self._one_change:
            others = [it for it in self.devices() if it.token_hash != earlier and (table is None or it.table != table)]
            if len(others) >= MAX_DEVICES:
                raise InputError(f"At most {MAX_DEVICES} devices can be paired. Shut out some that are not in use.")
            device = PairedDevice(secrets.token_hex(4), _unused(name, others), role, _hash(token), time.time(), table)
            with suppress(InputError):  # a full or read-only disk must not keep the owner out
                self._write_devices([*others, device])
        return token

    def change(self, device_id: str, name: str, role: Role) -> None:
        with self._one_change:
            devices = self.devices()
            if not any(it.id == device_id and it.role is not Role.TABLE for it in devices):
                raise InputError("No such owner or screen is paired.")
            self._write_devices([replace(it, name=name, role=role) if it.id == device_id else it for it in devices])

    def shut_out(self, is_meant: Callable[[PairedDevice], bool]) -> None:
        with self._one_change:
            devices = self.devices()
            if (kept := [device for device in devices if not is_meant(device)]) != devices:
                self._write_devices(kept)

    def _read(self) -> StoredPairing:
        """Read the file again if it has changed, so that `pajaggle pair` shuts devices out of a running service."""
        if self._stamp is None and not self._path.exists():
            return self._stored
        try:
            with file_errors(self._path):
                status = self._path.stat()
                if (stamp := (status.st_ino, status.st_mtime_ns, status.st_size)) != self._stamp:
                    self._stored, self._stamp = parse_json(read_text(self._path), StoredPairing, FORMAT), stamp
        except InputError as error:
            raise InputError(f"{error}; delete it and pair again") from error
        return self._stored

    def _write_devices(self, devices: list[PairedDevice]) -> None:
        self._write(StoredPairing(FORMAT, self.key(), tuple(devices)))

    def _write(self, stored: StoredPairing) -> None:
        self._stored = stored
        write_json(self._path, stored)


def new_secret() -> str:
    return secrets.token_urlsafe(18)


def same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _unused(name: str, devices: list[PairedDevice]) -> str:
    taken = {device.name for device in devices}
    return next(it for it in (name, *(f"{name} {number}" for number in range(2, len(taken) + 2))) if it not in taken)
