import os
import re

import pytest

from creature_tools import storage
from creature_tools.errors import CreatureError
from creature_tools.validation import Field
from support.disk import holding


def test_a_new_file_gets_its_folders_and_ordinary_permissions(tmp_path):
    (tmp_path / "ordinary").touch()
    path = tmp_path / "a" / "b" / "notes.txt"
    storage.write_text(path, "é\n")
    assert path.read_bytes() == b"\xc3\xa9\n"
    assert path.stat().st_mode == (tmp_path / "ordinary").stat().st_mode
    assert os.listdir(path.parent) == ["notes.txt"]


@pytest.mark.parametrize("name", ["old.txt", "new/deeper/file.txt"])
def test_an_interrupted_write_leaves_the_folder_as_it_was(tmp_path, name):
    (tmp_path / "old.txt").write_text("old")

    def write_half():
        with storage.replacing(tmp_path / name) as temporary:
            temporary.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert os.listdir(tmp_path) == ["old.txt"]
    assert (tmp_path / "old.txt").read_text() == "old"


def test_writing_to_a_link_keeps_the_link_and_the_permissions(tmp_path):
    real, link = tmp_path / "real.txt", tmp_path / "link.txt"
    real.touch(mode=0o600)
    link.symlink_to(real)
    storage.write_text(link, "new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (True, "new", 0o600)


@pytest.mark.parametrize(
    ("name", "words"),
    [(".", "is a folder"), ("locked", "read-only"), ("locked/inner", "not a folder"), ("x" * 300, "too long")],
    ids=["folder", "read-only", "under a file", "long"],
)
def test_a_path_that_cannot_be_written_is_refused_with_the_cause(tmp_path, name, words):
    (tmp_path / "locked").touch(mode=0o444)
    with pytest.raises(CreatureError, match=words):
        storage.check_writable(tmp_path / name)


def test_checking_a_path_makes_nothing(tmp_path):
    storage.check_writable(tmp_path / "a" / "b.txt")
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_json_reads_the_same_with_or_without_a_byte_order_mark(tmp_path, encoding):
    (tmp_path / "a.json").write_bytes('{\r\n"name": "Bär €"\r\n}\r\n'.encode(encoding))
    assert storage.read_json(tmp_path / "a.json") == {"name": "Bär €"}


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r", "shift_jis", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_another_encoding_is_refused_with_the_way_to_save_it(tmp_path, encoding):
    (tmp_path / "a.json").write_bytes('{"name": "Волк"}'.encode(encoding))
    with pytest.raises(CreatureError, match=r"a\.json' is not UTF-8.*Save As"):
        storage.read_json(tmp_path / "a.json")


@pytest.mark.parametrize("held", ["first", "gone", "last"])
def test_a_file_that_another_program_holds_leaves_every_file_as_it_was(tmp_path, monkeypatch, held):
    for name in ("first", "gone", "last"):
        (tmp_path / name).write_text("old")

    def write_all():
        with storage.together():
            storage.write_text(tmp_path / "first", "new")
            storage.write_text(tmp_path / "new/folder/file", "new")
            storage.remove(tmp_path / "gone")
            storage.write_text(tmp_path / "last", "new")

    with holding(monkeypatch, tmp_path / held), pytest.raises(CreatureError, match=f"{held}'.*Another program"):
        write_all()
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == dict.fromkeys(
        ["first", "gone", "last"], "old"
    )
    write_all()
    assert sorted(os.listdir(tmp_path)) == ["first", "last", "new"]


@pytest.mark.parametrize("is_after", [False, True])
@pytest.mark.parametrize("stopped", ["first", "added", "gone", "last"])
def test_ctrl_c_at_any_rename_leaves_all_files_old_or_all_new(tmp_path, monkeypatch, stopped, is_after):
    for name in (old := dict.fromkeys(["first", "gone", "last"], "old")):
        (tmp_path / name).write_text("old")
    rename = os.replace

    def interrupt(source, target):
        if is_due := tmp_path / stopped in (source, target):
            monkeypatch.undo()
        if is_after or not is_due:
            rename(source, target)
        if is_due:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupt)
    with pytest.raises(KeyboardInterrupt), storage.together():  # noqa: PT012
        storage.write_text(tmp_path / "first", "new")
        storage.write_text(tmp_path / "added", "new")
        storage.remove(tmp_path / "gone")
        storage.write_text(tmp_path / "last", "new")
    expected = dict.fromkeys(["first", "added", "last"], "new") if (stopped, is_after) == ("last", True) else old
    assert {each.name: each.read_text() for each in tmp_path.iterdir()} == expected


BAD_JSON = {
    "is empty": b"",
    "'a' twice": b'{"a": 1, "a": 2}',
    "NaN for 'lean'": b'{"lean": [NaN]}',
    "Infinity for 'lean'": b'{"lean": 1e999}',
    "line 3": b'{\n"a": 1\n"b": 2}',
    "remove the comma": b'{"a": 1,}',
    "no comments": b'{// mine\n"a": 1}',
    "double quotes": b"{'a': 1}",
    "cut off": b'{"a": ',
    "line 1, column 6: .*no-break space": '{"a":\u00a01}'.encode(),
    "write a path with /": rb'{"a": "meshes\hat.glb"}',
    "path with /, or double": rb'{"a": "C\users"}',
    "one JSON object": b"[1]",
    "nested too deeply": b"[" * 200_000,
    "over 64 levels": b'{"a":' * 100 + b"1" + b"}" * 100,
    "too many digits": b'{"a": ' + b"1" * 5000 + b"}",
    "not UTF-8 text": b"\x89PNG\r\n\x1a\n\0\0",
}


@pytest.mark.parametrize("words", BAD_JSON)
def test_bad_json_names_its_file_and_its_fault(tmp_path, words):
    (tmp_path / "bad.json").write_bytes(BAD_JSON[words])
    with pytest.raises(CreatureError, match=rf"bad\.json'.*{words}"):
        storage.read_json(tmp_path / "bad.json")


def test_a_huge_file_is_not_read(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(40 * 2**20)
    with pytest.raises(CreatureError, match="too big"):
        storage.read_json(tmp_path / "huge.json")


@pytest.mark.parametrize(
    ("data", "words"),
    [({}, "no version"), ({"version": 3}, "Update"), *[({"version": v}, "whole number") for v in ("1", True, 0, 1.5)]],
)
def test_only_a_known_version_passes(data, words):
    Field({"version": 1}, "file").versioned(newest=2)
    with pytest.raises(CreatureError, match=words):
        Field(data, "file").versioned(newest=2)


def test_an_unknown_key_names_the_nearest_right_one():
    with pytest.raises(CreatureError, match=re.escape("unknown key 'Crouhc'. Did you mean 'crouch'?")):
        Field({"lean": 1, "Crouhc": 2}, "file").only("lean", "crouch")
