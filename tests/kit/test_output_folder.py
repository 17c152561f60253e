from pathlib import Path

import pytest

from hardware.base.errors import InputError
from hardware.kit.formats.output_folder import MANIFEST, staged


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_text() for path in folder.rglob("*")}


def put(folder, files):
    with staged(folder) as stage:
        for name, text in files.items():
            (stage / name).parent.mkdir(exist_ok=True)
            (stage / name).write_text(text)


def test_a_second_build_replaces_the_first_and_keeps_other_files(tmp_path):
    out = tmp_path / "out"
    put(out, {"a": "1", "old/b": "1", "old-but-edited": "1"})
    (out / "notes").write_text("mine")
    (out / "old-but-edited").write_text("mine")
    put(out, {"a": "2"})
    assert contents(out) | {MANIFEST: ""} == {"a": "2", "notes": "mine", "old-but-edited": "mine", MANIFEST: ""}


@pytest.mark.parametrize("mine", ["a", "b", "c"], ids=["edited", "unrelated", "file-for-folder"])
def test_a_users_file_in_the_way_stops_the_build(tmp_path, mine):
    out = tmp_path / "out"
    put(out, {"a": "1", "z": "1"})
    (out / mine).write_text("mine")
    before = contents(out)
    with pytest.raises(InputError, match=f"out: {mine} is in the way"):
        put(out, {"a": "2", "b": "2", "c/d": "2", "z": "2"})
    assert contents(out) == before


def test_a_manifest_cannot_claim_files_outside_its_folder(tmp_path):
    put(tmp_path / "other", {"a": "1"})
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / MANIFEST).write_text((tmp_path / "other" / MANIFEST).read_text().replace('"a"', '"../other/a"'))
    put(tmp_path / "out", {"b": "1"})
    assert (tmp_path / "other/a").exists()


@pytest.mark.parametrize("failing_move", range(1, 7))
def test_a_failure_leaves_the_last_build_whole(tmp_path, monkeypatch, failing_move):
    out = tmp_path / "out"
    put(out, {"a": "1", "b/c": "1"})
    before, moves, rename = contents(out), [], Path.rename

    def failing(source, target):
        moves.append(source)
        if len(moves) == failing_move:
            raise OSError(28, "No space left on device")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(InputError, match="No space left"):
        put(out, {"a": "2", "d/e": "2"})
    assert contents(out) == before


def test_an_interrupted_first_build_leaves_no_folder(tmp_path):
    with pytest.raises(KeyboardInterrupt), staged(tmp_path / "new" / "out") as stage:
        (stage / "a").write_text("1")
        raise KeyboardInterrupt
    assert not (tmp_path / "new").exists()
