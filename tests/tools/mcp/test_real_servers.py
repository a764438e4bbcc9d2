import json
import subprocess

from sonia_tui.engines.serving.one_tool import filled
from sonia_tui.tools.contract import Turn
from tests.support.outside import program


def git(repo, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output([program("git"), "-C", repo, *identity, *words], text=True)


def test_the_time_server_answers_a_read_at_once(rig):
    tools = ["convert_time"]
    rig.start(
        {"command": program("mcp-server-time"), "enabledTools": tools, "readOnlyTools": tools}
    )
    zones = {"source_timezone": "UTC", "time": "12:00"}
    result = rig.call("convert_time", "noon in Tokyo?", target_timezone="Asia/Tokyo", **zones)
    assert "T21:00:00+09:00" in json.loads(result.text)["target"]["datetime"]
    assert not rig.call("convert_time", "and on Mars?", target_timezone="Mars/Base", **zones).ok
    assert not rig.questions


def test_the_git_server_commits_only_after_a_spoken_yes_and_once(rig):
    repo = rig.folder / "project"
    repo.mkdir()
    git(repo, "init", "-q")
    git(repo, "commit", "-q", "--allow-empty", "-m", "Start")
    (repo / "README.md").write_text("Hello")
    rig.start(
        {
            "command": program("mcp-server-git"),
            "args": ["--repository", str(repo)],
            "enabledTools": ["git_status", "git_add", "git_commit"],
            "readOnlyTools": ["git_status"],
        }
    )
    where = {"repo_path": str(repo)}
    assert all(str(repo) in spec.description for spec in rig.toolbox.menu.specs()[-3:])
    assert "README.md" in rig.call("git_status", "what changed?", **where).text
    assert not rig.questions

    words = "commit that with the message fix the typo"
    nothing_staged = rig.call("git_commit", words, message="Fix the typo", **where)
    assert "could not confirm" in nothing_staged.spoken
    assert rig.call("git_add", "stage the changed file", files=["README.md"], **where).ok
    rig.answer = "no"
    assert not rig.call("git_commit", "commit that", message="Update the docs", **where).ok
    assert "“Update the docs”, where I chose the message myself" in rig.questions[-1]
    assert not rig.call("git_commit", words, message="Fix the typo", **where).ok
    assert git(repo, "log", "--format=%s") == "Start\n"

    rig.answer, turn = "yes", Turn(words, "en")
    results = [rig.call("git_commit", turn, message="Fix the typo", **where) for _ in range(2)]
    assert [result.ok for result in results] == [True, False]
    assert "Fix the typo" in rig.questions[-1] and len(rig.questions) == 5
    assert git(repo, "log", "--format=%s") == "Fix the typo\nStart\n"


def test_an_approved_read_says_what_it_found(rig):
    git(rig.folder, "init", "-q", "-b", "garden")
    server = {"command": program("mcp-server-git"), "args": ["--repository", str(rig.folder)]}
    rig.start(server | {"enabledTools": ["git_status"]})
    result = rig.call("git_status", "what changed?", repo_path=str(rig.folder))
    assert rig.questions and result.ok and "On branch garden" in result.spoken


def test_a_question_to_the_git_server_gets_its_answer(rig, learner):
    class Speechless:
        def fill(self, *_):
            return None

    repo = rig.folder / "project"
    repo.mkdir()
    git(repo, "init", "-q", "-b", "garden")
    (repo / "seeds.txt").write_text("Kale")
    git(repo, "add", ".")
    git(repo, "commit", "-q", "-m", "Start")
    git(repo, "branch", "orchard")
    (repo / "seeds.txt").write_text("Leek")
    rig.start({"command": program("mcp-server-git"), "args": ["--repository", str(repo)]})
    rig.toolbox.host.classifier = learner

    def answer(words):
        tool, turn = rig.toolbox.understand(words, "en").tool, Turn(words, "en")
        return rig.toolbox.call(filled(Speechless(), tool, words, turn), turn).spoken

    assert answer("what branch am I on") == "garden."
    assert "modified: seeds.txt" in answer("do I have any uncommitted changes")
