import json

import pytest

from creature_tools.errors import CreatureError
from creature_tools.jobs import preferences, presets, registry
from support.echo_job import JOB, Settings


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(preferences, "preset_folder", lambda: tmp_path)
    return tmp_path


@pytest.mark.parametrize("name", ["default", "heavy", "agile", "long-bodied", "insect", "biped"])
def test_each_shipped_preset_gives_every_setting_that_presets_hold(name):
    job = registry.find_job("turns")
    assert presets.load_preset(job, name).keys() == presets.preset_settings(job).keys()


def test_the_default_preset_holds_the_settings_own_defaults():
    job = registry.find_job("turns")
    assert job.settings(**presets.load_preset(job, "default")) == job.settings()


def test_a_saved_preset_holds_only_what_belongs_in_one(folder):
    path = presets.save_preset(JOB, "Mein Bär 1.5", Settings(lean=9, in_place=True))
    assert path == folder / "turns" / "Mein Bär 1.5.json"
    assert presets.load_preset(JOB, "mein bär 1.5") == {"lead": 1, "bend": 2, "tail": 3, "lean": 9, "crouch": 5}


def test_a_preset_is_found_however_its_accents_are_stored(folder):
    (folder / "turns").mkdir()
    (path := folder / "turns/Ba\u0308r.JSON").write_text('{"version": 1, "settings": {"lean": 9}}')
    assert presets.load_preset(JOB, "b\u00e4r") == {"lean": 9}
    assert presets.save_preset(JOB, "B\u00e4r", Settings()) == path


def test_a_description_of_null_is_none(folder):
    (folder / "turns").mkdir()
    (path := folder / "turns/mine.json").write_text('{"version": 1, "description": null, "settings": {"lean": 9}}')
    assert presets.load_preset(JOB, "mine") == {"lean": 9}
    presets.save_preset(JOB, "mine", Settings())
    assert json.loads(path.read_text())["description"] == ""


def test_the_users_preset_hides_the_shipped_one_of_its_name(folder):
    presets.save_preset(JOB, "Heavy", Settings(lean=28))
    presets.save_preset(JOB, "HEAVY", Settings(lean=29))
    assert presets.load_preset(JOB, "heavy")["lean"] == 29
    assert presets.preset_names("turns") == ["default", "agile", "biped", "Heavy", "insect", "long-bodied"]


@pytest.mark.parametrize("name", ["", " ", "../out", "a/b", "a\\b", "C:x", "..", "nul", "a.json", "a\0", "x" * 99])
def test_a_presets_name_is_never_a_path(folder, name):
    with pytest.raises(CreatureError, match="cannot name a preset"):
        presets.save_preset(JOB, name, Settings())
    assert not list(folder.iterdir())


def test_flags_win_over_the_preset_and_the_preset_over_defaults(tmp_path):
    (tmp_path / "mine.json").write_text('{"version": 1, "settings": {"lead": 50, "bend": 60}}')
    assert presets.settings_with(JOB, tmp_path / "mine.json", {"bend": 70}) == Settings(lead=50, bend=70)


def test_the_preferred_preset_holds_unless_another_is_named(folder, monkeypatch):
    presets.save_preset(JOB, "mine", Settings(lead=77))
    monkeypatch.setattr(preferences, "default_preset", lambda: "mine")
    assert presets.settings_with(JOB, "", {}).lead == 77
    assert presets.settings_with(JOB, "default", {}).lead == 20


def test_a_preferred_preset_that_is_gone_points_to_the_preferences(monkeypatch):
    monkeypatch.setattr(preferences, "default_preset", lambda: "haevy")
    with pytest.raises(CreatureError, match=r"Did you mean 'heavy'.*preferences"):
        presets.settings_with(JOB, "", {})


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"version": 2}, "Update"),
        ({"setings": {}}, "Did you mean 'settings'"),
        ({"settings": []}, "'settings': must be an object"),
        ({"description": 4}, "must be text"),
        ({"settings": {"leen": 3}}, "Did you mean 'lean'"),
        ({"settings": {"plot": "a.svg"}}, "unknown key 'plot'"),
        ({"settings": {"lean": 31}}, "'lean' must be a number from -1 to 30"),
        ({"settings": {"lean": "5"}}, "'lean' must be a number"),
    ],
)
def test_a_wrong_preset_names_its_file_and_key(tmp_path, change, words):
    (tmp_path / "bad.json").write_text(json.dumps({"version": 1, "settings": {}, **change}))
    with pytest.raises(CreatureError, match=rf"bad\.json'.*{words}"):
        presets.load_preset(JOB, tmp_path / "bad.json")


def test_saving_a_preset_keeps_its_description_and_never_replaces_another_kind_of_file(folder):
    path = presets.save_preset(JOB, "boar", Settings(), "Stiff")
    presets.save_preset(JOB, "boar", Settings(lean=1))
    assert "Stiff" in path.read_text()
    path.write_text(later := '{"version": 2, "settings": {}}')
    with pytest.raises(CreatureError, match=r"boar\.json'"):
        presets.save_preset(JOB, "boar", Settings())
    assert path.read_text() == later
