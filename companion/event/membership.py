"""A computer's account at the broker, and the invitation by which it gets one."""

import re
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from companion.event.places import membership_path, open_marker, secrets_folder
from companion.records.record import OWN_TABLE
from companion.records.reports import MAX_TABLES
from hardware.base.errors import InputError
from hardware.base.files import file_errors, parse_json, read_text, write_json

FORMAT = 1
ADDRESS = r"[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,8}"
USER = r"host|listener|table-[1-9][0-9]{0,2}"
INVITATION = re.compile(rf"mqtt://([\w-]+):([a-z0-9-]{{8,64}})@({ADDRESS}):(\d{{1,5}})\b")


class Membership(Struct, frozen=True):
    """An account at a broker."""

    format: int
    address: Annotated[str, Meta(pattern=rf"^{ADDRESS}\Z")]
    port: Annotated[int, Meta(ge=1, le=65535)]
    user: Annotated[str, Meta(pattern=rf"^({USER})\Z")]
    password: str

    def __repr__(self) -> str:
        return f"{self.user} at {self.address}:{self.port}"

    @property
    def table(self) -> int:
        return int(self.user.removeprefix("table-")) if self.user.startswith("table-") else OWN_TABLE

    @property
    def invitation(self) -> str:
        return f"mqtt://{self.user}:{self.password}@{self.address}:{self.port}"


def parse_invitation(text: str) -> Membership:
    """Read an invitation, in any letter case. No message repeats the text, since it holds a password."""
    found = {match.groups() for match in INVITATION.finditer(text[:10_000].lower())}
    if len(found) > 1:
        raise InputError("there are several invitations here; give each table its own")
    if not found:
        raise InputError("this is no invitation; one looks like mqtt://table-1:PASSWORD@192.168.1.20:8062")
    user, password, address, port = found.pop()
    if not re.fullmatch(USER, user) or not 0 < int(port) < 65536:
        raise InputError("the invitation's user or port is mistyped")
    return Membership(FORMAT, address, int(port), user, password)


def join(folder: Path, invitation: str) -> Membership:
    membership, present = parse_invitation(invitation), load_membership(folder)
    if not 1 <= membership.table <= MAX_TABLES:
        raise InputError(f"this invitation is not for one of the tables 1 to {MAX_TABLES}")
    if present and present.user == "host":
        raise InputError("this computer is the host, whose table takes part by itself; leave first to join another")
    if present is None and any(open_marker(folder, simulated).exists() for simulated in (False, True)):
        raise InputError("this computer hosts an event of its own; close that first")
    save_membership(folder, membership)
    return membership


def save_membership(folder: Path, membership: Membership) -> None:
    with file_errors(secrets_folder(folder)):
        secrets_folder(folder).mkdir(mode=0o700, exist_ok=True)
    write_json(membership_path(folder), membership)


def load_membership(folder: Path) -> Membership | None:
    path = membership_path(folder)
    with file_errors(path):
        return parse_json(read_text(path), Membership, FORMAT) if path.exists() else None


def leave(folder: Path) -> None:
    with file_errors(membership_path(folder)):
        membership_path(folder).unlink(missing_ok=True)
