"""The builds of the two built-in boards, written once for all who need them."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from companion.base.settings import LedSettings
from companion.program.assembly import family_of
from hardware.base.files import load_board
from hardware.kit.fit import StripResult


@cache
def built_in_kit(family):
    scratch, board = TemporaryDirectory(), load_board(None, family)
    write = family_of(family).plan_kit(board, False, StripResult())
    report = write(Path(scratch.name), False, LedSettings().max_milliamps)
    return SimpleNamespace(board=board, folder=Path(scratch.name), budgets=report.budgets, scratch=scratch)
