import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time

import bpy
import pytest

from creature_tools.errors import CreatureError
from creature_tools.jobs import batch
from creature_tools.jobs.batch import ledger, planning, pool
from creature_tools.jobs.batch.job_file import job_file_text, read_job_file
from creature_tools.samples.creature import add_sample
from support import processes
from support.disk import snapshot
from support.stick_rig import add_clip, add_stick_rig, save
from support.textures import add_texture

JOB = """version = 1

[[job]]
run = "turns"
file = "creatures/*.blend"
action = "Walk"
out = "baked/{name}.blend"

[[job]]
run = "export"
file = "baked/*.blend"
out = "game/{name}"
"""


@pytest.fixture
def job(tmp_path):
    folder = tmp_path / "stüdio [1]"
    (folder / "creatures").mkdir(parents=True)
    add_sample()
    for name in ("a.blend", "B {name}.BLEND"):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "it.blend"), copy=True)
        shutil.copy(tmp_path / "it.blend", folder / "creatures" / name)
    (folder / "job.toml").write_text(JOB)
    return folder / "job.toml"


def statuses(job, **settings):
    return {
        f"{it.run} {it.file.split('/')[-1][0]}": it.status
        for it in batch.run(str(job), batch.Settings(**settings)).tasks
    }


def ran(job, **settings):
    return sorted(name for name, status in statuses(job, **settings).items() if status != "up to date")


def test_only_what_changed_runs_again(job):
    assert set(statuses(job, dry_run=True).values()) == {"would run"}
    assert sorted(each.name for each in job.parent.iterdir()) == ["creatures", "job.toml"]
    assert list(statuses(job).values()) == ["done"] * 4
    assert (job.parent / "game/B {name}/B {name}.glb").is_file()
    (job.parent / "creatures/a.blend").touch()
    assert ran(job) == []
    bpy.data.actions["Run"].name = "Dash"
    bpy.ops.wm.save_as_mainfile(filepath=str(job.parent / "creatures/a.blend"), copy=True)
    assert ran(job, dry_run=True) == ran(job) == ["export a", "turns a"]
    (job.parent / "game/a/a.glb").unlink()
    assert ran(job) == ["export a"]
    job.write_text(JOB + "scale = 2\n")
    assert ran(job, dry_run=True) == ["export B", "export a"]
    assert len(ran(job, force=True, dry_run=True)) == 4


def test_a_switch_may_be_spelt_as_its_flag(job):
    job.write_text(JOB + "no-lods = true\n")
    assert read_job_file(str(job)).entries[1].values["lods"] is False


def test_a_command_and_a_choice_may_have_any_letter_case(job):
    job.write_text(JOB.replace('"export"', '"Export"') + 'engine = "Unreal"\n')
    export = read_job_file(str(job)).entries[1]
    assert (export.job.name, export.values["engine"]) == ("export", "unreal")


def test_a_bad_file_fails_alone_and_names_stay_text_on_the_page(job):
    bpy.data.actions["Walk"].name = "<b>Walk"
    bpy.ops.wm.save_as_mainfile(filepath=str(job.parent / "creatures/a.blend"), copy=True)
    (job.parent / "creatures/<i>.blend").write_text("Not a creature")
    done = processes.creature("batch", job, "--json")
    assert done.returncode == 1
    report = json.loads(done.stdout)
    assert report == json.loads(job.with_suffix(".report.json").read_text())
    assert [each["status"] for each in report["tasks"]] == ["failed", "done", "done"] * 2
    page = job.with_suffix(".report.html").read_text()
    assert "&lt;b&gt;Walk_L90" in page
    assert "is not a .blend file inside" in page
    assert not [each for each in ("<b>", "<i>", "<script", "http") if each in page]
    assert page.count("data:image/svg+xml") == 2


def test_shards_share_the_work_and_each_follows_its_own_files(job):
    assert [ran(job, shard=f"{number}/3", dry_run=True) for number in (1, 2, 3)] == [
        ["export B", "turns B"],
        ["export a", "turns a"],
        [],
    ]
    assert ran(job, shard="2/2") == ["export a", "turns a"]
    assert ran(job, dry_run=True) == ran(job, shard="1/2", dry_run=True) == ["export B", "turns B"]
    assert "failed" in statuses(job, shard="2/2", max_slide=1e-6).values()
    assert "failed" not in statuses(job, shard="2/2", max_slide=2).values()


@pytest.mark.parametrize(("sign", "words"), [("SIGSEGV", "crashed"), ("SIGSTOP", "took over")])
def test_a_worker_that_crashes_or_hangs_fails_alone(job, monkeypatch, sign, words):
    give = pool._Worker.give

    def give_and_break(worker, task, journal):
        give(worker, task, journal)
        if task.files[0].endswith("BLEND"):
            worker.process.send_signal(getattr(signal, sign))
            worker.started -= 1000 * (sign == "SIGSTOP")

    monkeypatch.setattr(pool._Worker, "give", give_and_break)
    tasks = batch.run(str(job), batch.Settings(jobs=1)).tasks
    assert [each.status for each in tasks] == ["failed", "done"] * 2
    assert words in tasks[0].why


@pytest.mark.thorough
@pytest.mark.skipif(bool(processes.REAL_BLENDER), reason="starts the pip package's command")
@pytest.mark.parametrize("sign", ["SIGINT", "SIGKILL"])
def test_the_next_run_goes_on_after_an_interruption(job, sign):
    command = [sys.executable, "-m", "creature_tools", "batch", job, "--jobs", "1"]
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it
    with subprocess.Popen(command, cwd=processes.CHECKOUT, start_new_session=True) as process:
        signal.signal(signal.SIGINT, inherited)
        # A record that is still being written starts with a dot, and its task does not count as done.
        while process.poll() is None and not list(job.parent.glob(".creature-batch/[!.]*.json")):
            time.sleep(0.005)
        os.killpg(process.pid, getattr(signal, sign))
    assert process.returncode != 0
    after = statuses(job)
    assert (after["turns B"], after["export a"]) == ("up to date", "done")


def test_a_texture_or_buffer_of_a_gltf_file_counts_as_input(job):
    bpy.ops.export_scene.gltf(filepath=str(job.parent / "it.gltf"), export_format="GLTF_SEPARATE")
    job.write_text("version = 1\n[[job]]\nrun = 'export'\nfile = '.\\it.gltf'\nout = 'game'\nweights = 8\n")
    assert list(statuses(job).values()) == ["done"]
    with (job.parent / "it.bin").open("ab") as file:
        file.write(bytes(4))
    assert batch.run(str(job), batch.Settings(dry_run=True)).tasks[0].why == "'it.bin' changed"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("action", "acton", "job 1 has an unknown key 'acton'. Did you mean 'action'"),
        ('"export"', '"exprot"', "Did you mean 'export'"),
        ("version = 1", "version = 2", "Update Creature Tools"),
        ("version = 1", "", "has no version"),
        ("baked/{name}", "baked/all", "would both write"),
        ("baked/{name}", "creatures/{name}", "is an input|no file fits"),
        ('action = "Walk"', "lean = 500", "'lean' must be a number from -1 to 30"),
        ('action = "Walk"', 'in-place = "yes"', "true or false"),
        ('action = "Walk"', 'preset = "hevy"', "Did you mean 'heavy'"),
        ("creatures/", "beasts/", "no file fits 'beasts/"),
        ('out = "game/{name}"', "", "job 2 has no 'out'"),
        ("[[job]]", "[job]", "not valid TOML"),
        ("creatures/", "creatures\\", "single quotes"),
        ('"Walk"', "[" * 5000, "nested too deeply"),
    ],
    ids=lambda each: each[:20],
)
def test_the_whole_file_is_checked_before_any_work(job, old, new, words):
    job.write_text(JOB.replace(old, new))
    with pytest.raises(CreatureError, match=words):
        batch.run(str(job), batch.Settings())
    assert sorted(each.name for each in job.parent.iterdir()) == ["creatures", "job.toml"]


def test_a_job_file_may_come_from_a_windows_editor(job):
    job.write_bytes(JOB.replace("\n", "\r\n").encode("utf-8-sig"))
    assert len(ran(job, dry_run=True)) == 4


def planned(folder, names, keys):
    """The tasks of one job with these lines of `keys`, among empty files of these `names`."""
    for path in (folder / name for name in names):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    (folder / "job.toml").write_text(f'version = 1\n[[job]]\nrun = "turns"\naction = "Walk"\n{keys}', "utf-8")
    return planning.plan(read_job_file(str(folder / "job.toml")))


@pytest.mark.parametrize(
    ("pattern", "meant"),
    [
        ("Tiere/B\u00e4r*.glb", ["Ba\u0308r 2", "B\u00e4r 1"]),
        ("Tiere/B?r*", ["Ba\u0308r 2", "B\u00e4r 1"]),
        ("Tiere/волк*", ["Волк"]),
        ("**/[f]ox.GLB", ["Fox"]),
        ("Tiere/.*", [".Fox"]),
        ("Tiere/B\u00e4r 2.glb", ["Ba\u0308r 2"]),
        ("tiere\\FOX.glb", ["Fox"]),
        ("TIERE\\*x.glb", ["Fox"]),
        ("../*/Tiere/F*", ["Fox"]),
        ("Tiere/../**/Tiere/F*", ["Fox"]),
    ],
)
def test_a_pattern_fits_whatever_the_letter_case_and_however_accents_are_stored(tmp_path, pattern, meant):
    (folder := tmp_path / "studio [1]").mkdir()
    names = [f"Tiere/{name}.glb" for name in ("B\u00e4r 1", "Ba\u0308r 2", "Волк", "Fox", ".Fox")]
    tasks = planned(folder, names, f"file = '{pattern}'\nout = 'baked/{{name}}.blend'")
    assert len(tasks) == len(meant)
    assert all(os.path.samefile(it.files[0], folder / f"Tiere/{name}.glb") for it, name in zip(tasks, meant))


def test_the_files_that_a_job_names_are_found_in_any_letter_case(tmp_path):
    (tmp_path / "Stiff.json").write_text('{"version": 1, "settings": {"bend": 20}}')
    keys = "file = 'a.glb'\nout = 'a.blend'\npreset = 'stiff.JSON'\nanatomy = 'notes\\b\u00e4r.json'"
    (task,) = planned(tmp_path, ["a.glb", "Notes/Ba\u0308r.json"], keys)
    assert task.values["bend"] == 20
    assert os.path.samefile(task.values["anatomy"], tmp_path / "Notes/Ba\u0308r.json")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r'out = "baked\turns.blend"', "'out' holds a control character.*single quotes"),
        ('out =\u00a0"a.blend"', "line 6.*no-break space"),
        ("out = \u201ca.blend\u201d", "line 6.*straight double quotes"),
    ],
)
def test_a_slip_that_an_editor_does_not_show_is_named(tmp_path, line, words):
    with pytest.raises(CreatureError, match=rf"job\.toml'.*{words}"):
        planned(tmp_path, ["a.glb"], f"file = 'a.glb'\n{line}")


@pytest.fixture
def small(tmp_path):
    """Runs a quick job over a/fox.blend or the like, with the `keys` that differ. Gives each task's outcome."""
    add_clip(add_stick_rig(), "Walk")
    (tmp_path / "call.wav").write_bytes(b"RIFF")
    for folder in ("a", "b"):
        (tmp_path / folder).mkdir()
        save(tmp_path / folder / "fox.blend")

    def run(settings=None, **keys):
        table = {"run": "calls", "file": "a/*.blend", "calm": "call.wav", "out": "baked/{name}.blend"} | keys
        (tmp_path / "job.toml").write_text(job_file_text([{key: it for key, it in table.items() if it}]))
        return batch.run(str(tmp_path / "job.toml"), settings or batch.Settings()).tasks

    return run


def test_an_edited_output_stays_whatever_became_of_the_record(small, tmp_path):
    assert small()[0].status == "done"
    (output := tmp_path / "baked/fox.blend").write_bytes(b"Polished by an artist")
    outcomes = [*small(), *small(batch.Settings(force=True)), *small(batch.Settings(dry_run=True))]
    shutil.rmtree(tmp_path / ".creature-batch")
    for each in [*outcomes, *small()]:
        assert (each.status, "fox.blend'" in each.why, "Move or delete it" in each.why) == ("failed", True, True)
    assert output.read_bytes() == b"Polished by an artist"


def test_an_output_stays_ours_through_a_failure_and_an_edit_of_the_job_but_is_no_namesakes(small, tmp_path):
    assert [small(**keys)[0].status for keys in ({}, {"action": "Fly"}, {"armature": "Rig"})] == [
        "done",
        "failed",
        "done",
    ]
    before = snapshot(tmp_path / "baked")
    assert "it was made from 'a/fox.blend'" in small(file="b/*.blend")[0].why
    assert snapshot(tmp_path / "baked") == before


def test_an_output_is_ours_though_the_batch_was_stopped_before_it_noted_it(small, tmp_path, monkeypatch):
    def stop(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(ledger.Ledger, "note", stop)
        small(out="a/{name}_baked.blend")
    assert (tmp_path / "a/fox_baked.blend").is_file()
    assert [each.status for each in small(out="a/{name}_baked.blend")] == ["done"]


@pytest.mark.parametrize("force", [False, True])
def test_a_source_that_the_pattern_fits_is_never_an_output(small, tmp_path, force):
    shutil.copy(tmp_path / "a/fox.blend", tmp_path / "a/fox_old.blend")
    before = snapshot(tmp_path / "a")
    with pytest.raises(CreatureError, match=r"fox_old\.blend', which its 'file' also fits"):
        small(batch.Settings(force=force), out="a/{name}_old.blend")
    assert snapshot(tmp_path / "a") == before


def test_a_task_runs_again_when_a_missing_texture_has_come_back(small, tmp_path):
    (tmp_path / "c").mkdir()
    add_texture(bpy.data.objects["RigSkin"], tmp_path / "c/skin.png")
    save(tmp_path / "c/one.blend")
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "c/two.fbx"), path_mode="RELATIVE")
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "c/three.gltf"), export_format="GLTF_SEPARATE")
    (tmp_path / "c/skin.png").rename(tmp_path / "away.png")
    keys = {"run": "export", "file": ["c/*.blend", "c/*.fbx", "c/*.gltf"], "calm": "", "out": "game"}
    assert [each.status for each in small(batch.Settings(jobs=1), **keys) + small(**keys)] == ["done"] * 3 + [
        "up to date"
    ] * 3
    (tmp_path / "away.png").rename(tmp_path / "c/skin.png")
    assert [each.why for each in small(batch.Settings(dry_run=True), **keys)] == ["'c/skin.png' is there now"] * 3


def test_the_pool_starts_no_thread_and_no_source_touches_the_import_path(small, monkeypatch):
    monkeypatch.delattr(threading.Thread, "start")
    assert small()[0].status == "done"
    sources = (
        path for part in ("creature_tools", "operators", "panels") for path in (processes.CHECKOUT / part).rglob("*.py")
    )
    assert [path.name for path in sources if re.search(r"sys\.path\b|import threading", path.read_text("utf-8"))] == []
