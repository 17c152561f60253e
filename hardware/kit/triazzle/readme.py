"""The README of a Triazzle build: what each file is for, and the settings that go with it."""

from collections.abc import Sequence
from pathlib import Path

from hardware.base.triazzle.board import tray_sections
from hardware.kit import readme
from hardware.kit.text import markdown_table, write_text
from hardware.kit.triazzle.plan import TriazzlePlan

PURPOSES = {
    "board.json": "The board that these files are for, and how its tray is wired. Play with this file",
    "magnets.csv": "For each edge of each piece: its frog, its disc, which pole is up, and where it lies",
    **readme.SHARED_PURPOSES,
    "wiring.svg": "What to connect to the Pi and to each section",
    "coupon": "A board of six cells with its own layers, circuit board and parts list. Build this first",
    "pieces/print": "One colour's pieces, with a map of their magnets; `one-by-one` is for spares",
    "pieces/laminate": "The same pieces as a core between two covers",
    "pieces/faces": "Each colour's frogs, to print on label paper",
    "layers/lattice-*": "The top layer, whose ribs hold each piece over its sensors",
    "layers/face*": "The board's face, to print on thin paper: whole, or on pages that fit A4 and Letter",
    "layers/led-frame-*": "Rails for the sides of the LED frame that no cover carries",
    "layers/wing-cover-*": "Covers the wings, and carries one side of the frame. One called `turned` goes in the west",
    "layers/floor-*": "Carries the face, with a window for each LED. Its thickness sets the gap to the sensors",
    "layers/deck-*": "Lies on the circuit boards, with windows for their parts, and carries the floor",
    "layers/base-*": "The lowest layer",
    "layers/print": "The same layers, to print",
    "tray": "One circuit board for each Pico. Order each folder once; `both-sections` is used twice",
}


def write_readme(folder: Path, plan: TriazzlePlan, coupon: TriazzlePlan, findings: Sequence[str]) -> None:
    sections = tray_sections(plan.board)
    ids = ", ".join(f'"id of section {number}"' for number in range(1, len(sections) + 1))
    tried = " and ".join(str(plan.file.layouts.index(layout) + 1) for layout in coupon.file.layouts)
    rows = [(n, cells[0].id, cells[-1].id, 3 * len(cells), len(cells)) for n, cells in enumerate(sections, 1)]
    wings = "the circuit boards' wings in the east"
    if plan.turned_about:
        wings = "the northern circuit board's wing in the east. The southern one is the same board, turned round"
    write_text(
        folder / "README.md",
        *readme.opening(folder, plan.board, "docs/triazzle-tray.md", findings, PURPOSES),
        "## Putting it together",
        "- Make the pieces once for each colour, solid, in 0.1 mm layers including the first. Pause once the height in "
        "the plate's name is printed, and glue in the discs as its map shows: `N6` is a 6 mm disc with its north pole "
        "up. That pole draws the end of a compass needle that otherwise points south. Heads have north up, and "
        "tails south.\n"
        "- Stick each face on the piece with its number, both numbers the same way up.\n"
        f"- The coupon knows only the pieces numbered {tried}. Make those first, in two colours.\n"
        f"- Stack the layers with their cut corners in the north-west, and {wings}.",
        "## Sections",
        markdown_table(("From the north", "First cell", "Last cell", "Sensors", "LEDs"), rows),
        "## Settings",
        "Plug in one Pico at a time, flash it, and note the id that is printed. Then choose this board:",
        "    pajaggle flash\n    pajaggle board --board board.json --use",
        "In `settings.toml`, give the ids. They run from north to south:",
        f"    [triazzle]\n    ids = [{ids}]",
        readme.REBUILDING,
    )
