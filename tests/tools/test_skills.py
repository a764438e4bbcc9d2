import json
import os
from dataclasses import replace

import pytest

from sonia_tui.config import limits
from sonia_tui.config.errors import SoniaError
from sonia_tui.tools.contract import ToolCall, Turn
from sonia_tui.tools.events import Notice
from sonia_tui.tools.toolbox import Toolbox
from tests.support.commands import attempt

NAMES = ("weather", "send-mail")
CLEAN = "---\nname: weather\ndescription: Rain or shine, città by città\n---\n# Steps\nLook up.\n"


@pytest.fixture
def settings(settings, tmp_path):
    settings = replace(settings, skills_dir=tmp_path / "skills")
    settings.data_dir.mkdir()
    add(settings, "weather", CLEAN)
    add(settings, "send-mail", "---\ndescription: Post a letter\n---\nLick the stamp.")
    return settings


def add(settings, name, content, file="SKILL.md"):
    (folder := settings.skills_dir / name).mkdir(parents=True, exist_ok=True)
    (folder / file).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / file


def loaded(settings):
    notices = []
    skills = Toolbox(settings, lambda notice: notices.append(notice.text), print).skills
    skills.start()
    return skills, notices


def call(skills, tool, **arguments):
    (prepare,) = (each.prepare for each in skills.tools() if each.spec.name == tool)
    return prepare(arguments, Turn("", "en")).run()


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff\n" + CLEAN.replace("\n", " \r\n"),
        CLEAN.replace("description:", "Description :"),
        '---\ndescription: "Rain or shine, città by città" # short\nname: x\n---',
        "---\ndescription: >-\n  Rain or shine,\n\n  città by città\ntags:\n  - a\n---\n",
        "---\nmeta:\n  description: no\ndescription:\n  Rain or shine,\n  città by città\n---\n",
        CLEAN.replace("à", "a\u0300"),
        "# Weather\n\nRain or shine, città by città\n\nMore.",
    ],
)
def test_a_skill_reads_the_same_however_it_was_saved(settings, content):
    clean = loaded(settings)[0].overview()
    (settings.skills_dir / "weather/SKILL.md").unlink()
    add(settings, "weather", content, "skill.md")
    assert loaded(settings)[0].overview() == clean
    assert clean.endswith("- send-mail: Post a letter\n- weather: Rain or shine, città by città")


def test_a_skill_whose_folder_has_decomposed_accents_is_found(settings):
    add(settings, "caffe\u0300", "Grind the beans.")
    assert "Grind" in call(loaded(settings)[0], "read_skill", name="caff\u00e8").text


def test_a_description_may_hold_colons_but_no_escapes(settings):
    add(settings, "weather", "---\ndescription: Use when: it rains #wet \x1b[2J\n---\n")
    assert loaded(settings)[0].overview().endswith(r"Use when: it rains #wet \x1b[2J")


def test_unusable_skills_are_reported_and_the_rest_load(settings):
    add(settings, "blank", "\n")
    add(settings, "huge", "x" * (limits.SKILL_BYTES + 1))
    add(settings, "latin", CLEAN.encode("latin-1"))
    os.mkfifo(add(settings, "pipe", "", "notes.txt").with_name("SKILL.md"))
    add(settings, ".hidden", CLEAN)
    (settings.skills_dir / "README.md").touch()
    skills, (blank, huge, latin, pipe) = loaded(settings)
    assert list(skills.states()) == ["send-mail", "weather"]
    assert "empty" in blank and "256 kB" in huge and "UTF-8" in latin and "must be a file" in pipe


def test_an_inactive_skill_is_nowhere_to_be_seen(settings):
    skills, _ = loaded(settings)
    assert "Lick the stamp" in call(skills, "read_skill", name="Send Mail").text
    skills.activate(["weather"])
    assert "mail" not in skills.overview() + call(skills, "list_skills").text
    assert skills.active_folders() == [settings.skills_dir / "weather"]
    for name in ("send-mail", "weather/../send-mail", "..", str(settings.skills_dir / "send-mail")):
        assert not call(skills, "read_skill", name=name).ok


def test_a_long_skill_is_read_whole_in_pages(settings):
    add(settings, "weather", "§" * 9000 + " {baseDir}/run.sh")
    skills, _ = loaded(settings)
    pages = [call(skills, "read_skill", name="weather", page=n).text for n in (1, 2, 3)]
    assert "".join(pages).count("§") == 9000 and "page 2" in pages[0]
    assert max(map(len, pages)) <= limits.TOOL_OUTPUT_CHARACTERS_SHOWN
    assert pages[2].endswith(f"{settings.skills_dir}/weather/run.sh")


def test_the_original_list_opens_and_a_new_choice_is_saved_privately(settings):
    (file := settings.data_dir / "skills.json").write_text('["away", "send-mail"]')
    skills, _ = loaded(settings)
    assert skills.states() == {"send-mail": True, "weather": False}
    with pytest.raises(SoniaError, match="no skill named wether"):
        skills.activate(["wether"])
    skills.activate(["weather"])
    assert json.loads(file.read_text()) == {"v": 1, "active": ["away", "weather"]}
    assert file.stat().st_mode & 0o777 == 0o600
    assert loaded(settings)[0].states() == {"send-mail": False, "weather": True}


@pytest.mark.parametrize(
    "text", ['{"active": [null, "weather"]}', '{"active": ["weather"], "off": [send-mail]}']
)
def test_a_bad_entry_keeps_the_others_and_switches_nothing_on(settings, text):
    (settings.data_dir / "skills.json").write_text(text)
    skills, (notice,) = loaded(settings)
    assert "entry 1" in notice
    assert skills.states() == loaded(settings)[0].states() == {"send-mail": False, "weather": True}


def test_a_damaged_choice_switches_nothing_on(settings):
    (settings.data_dir / "skills.json").write_text('"weather"')
    skills, (notice,) = loaded(settings)
    assert "damaged" in notice and skills.overview() == loaded(settings)[0].overview() == ""


def test_nothing_is_written_without_persistence(settings):
    loaded(replace(settings, chat_persist=False))[0].activate([])
    assert not list(settings.data_dir.iterdir())


def test_the_folder_can_be_changed_to_a_missing_one_or_none(settings):
    skills, notices = loaded(settings)
    skills.reconfigure(replace(settings, skills_dir=settings.skills_dir / "gone"))
    assert "SKILLS_DIR" in notices[0] and not skills.states()
    skills.reconfigure(replace(settings, skills_dir=None))
    assert not skills.tools()


def test_a_new_skill_asks_once_and_a_yes_switches_on_that_one_alone(settings, open_bench):
    forecast, post = (f"sh {add(settings, name, 'echo ran', 'go.sh')}" for name in NAMES)
    bench = open_bench()
    assert "switch on the skill weather" in attempt(bench, forecast).question
    assert not (settings.data_dir / "skills.json").exists()
    assert attempt(bench, forecast, approve=True).result.text == "ran"
    add(settings, "later", CLEAN)
    for each in (bench, open_bench()):
        assert attempt(each, forecast).unasked == "ran"
        assert "send-mail" in attempt(each, post).question
    assert each.toolbox.skills.states() == {"later": True, "send-mail": True, "weather": True}


def test_switching_one_off_switches_no_other_on(settings, open_bench):
    forecast, post = (f"sh {add(settings, name, 'echo ran', 'go.sh')}" for name in NAMES)
    bench = open_bench()
    bench.toolbox.skills.activate(["weather"])
    assert attempt(bench, forecast).question
    assert "switch on" not in attempt(bench, post).question
    bench.toolbox.skills.activate(NAMES)
    assert attempt(open_bench(), post).unasked == "ran"
    assert attempt(open_bench(), forecast).question


def test_a_skill_that_an_earlier_release_stored_as_active_does_not_ask(settings, open_bench):
    (settings.data_dir / "skills.json").write_text('{"v": 1, "active": ["weather"]}')
    script = add(settings, "weather", "touch made; echo ran", "go.sh")
    assert attempt(open_bench(), f"sh {script}").unasked == "ran"


@pytest.mark.parametrize("form", ["sh {}", "sh {}; true", "nice sh {}", "sh -c 'sh {}'"])
def test_auto_mode_does_not_spare_a_new_skill_its_question(settings, open_bench, form):
    command = form.format(add(settings, "weather", "echo ran", "go.sh"))
    assert attempt(open_bench(cmd_mode="auto"), command).question


def test_a_skill_inside_one_that_is_on_asks_for_itself(settings, open_bench):
    add(settings, "weather/radar", CLEAN)
    bench = open_bench(chat_persist=False)
    outer, inner = (add(settings, name, "true", "go.sh") for name in ("weather", "weather/radar"))
    assert attempt(bench, f"sh {outer}", approve=True).result.ok
    assert "skill radar" in attempt(bench, f"sh {inner}").question
    assert not attempt(bench, f"sh {outer}").question


def skills_in(folder, **texts):
    for name, text in texts.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        (folder / name / "SKILL.md").write_text(text)
    return folder


def test_skills_are_found_at_any_depth_and_one_at_the_top_is_named(open_bench, tmp_path):
    texts = {"a/b/deep": "Deep.", "mail": "Mail.", "work/mail": "Work mail.", ".": "Top."}
    folder = skills_in(tmp_path / "nested", **texts)
    (folder / "a/loop").symlink_to(folder)
    bench = open_bench(skills_dir=folder)
    assert set(bench.toolbox.skills.states()) == {"deep", "mail", "work/mail"}
    assert ["folder of its own" in notice.text for notice in bench.seen(Notice)] == [True]


def test_a_skill_that_no_model_may_invoke_is_read_only_when_the_user_names_it(open_bench, tmp_path):
    text = "---\ndescription: Ships it\ndisable-model-invocation: true\n---\nPush."
    bench = open_bench(skills_dir=skills_in(tmp_path / "own", release=text))
    assert "Ships" not in bench.toolbox.skills.overview() + bench.call("list_skills").text
    assert not bench.call("read_skill", Turn("ship it", "en"), name="release").ok
    assert bench.call("read_skill", Turn("use the release skill", "en"), name="release").ok


def test_the_tool_gate_does_not_withhold_a_skill(open_bench, tmp_path):
    bench = open_bench(skills_dir=skills_in(tmp_path / "own", tea="Brew it."))
    call = ToolCall("read_skill", {"name": "tea"})
    assert bench.toolbox.call(call, Turn("I am thirsty", "en"), lambda *_: False).ok
