"""What the board's file and the schematic's have in common. Both are in KiCad 9's format."""

import json
from uuid import NAMESPACE_OID, uuid5

from hardware.base.board import Point
from hardware.kit.pcb import rules
from hardware.kit.pcb.design import Component, Design
from hardware.kit.text import printable

LIBRARY, PROJECT = "pajaggle", "tray"
GENERATOR = '(generator "pajaggle")'


def quoted(text: str) -> str:
    """Text as a KiCad string. Braces become brackets, since KiCad would read them as variables or markup."""
    return json.dumps(printable(text).replace("{", "(").replace("}", ")"), ensure_ascii=False)


def xy(at: Point) -> str:
    return f"{at[0]:.4f} {at[1]:.4f}"


def identity(name: str) -> str:
    """A UUID that is the same in every build, so that KiCad can match a footprint with its symbol."""
    return str(uuid5(NAMESPACE_OID, name))


def fields_of(part: Component) -> dict[str, str]:
    kind = part.kind
    return {"Reference": part.reference, "Value": kind.value, "MPN": kind.order_number, "LCSC": kind.stock_number}


def net_names(design: Design) -> dict[str, str]:
    """KiCad's name for each net. One that stays on a single sheet has that sheet's name before it."""
    names = {}
    for net, pads in design.pads_by_net().items():
        first, *others = {pad.component.block for pad in pads}
        names[net] = net if others or net in rules.PLANE_NETS else f"/{first}/{net}"
    return names
