import pytest

from sonia_tui.tools.shell.made_up import is_beside_the_point, is_made_up


def test_a_command_with_words_a_path_or_a_program_of_its_own_is_made_up():
    for command in ("echo 'Build failed'", "make || printf no", "python -c 'print(1)'"):
        assert is_made_up(command, "Did the build fail?")
    for command in ("cp /path/to/file.txt new", "rm -rf /tmp/*", "ls /Users/username/Downloads"):
        assert is_made_up(command, "Delete the old logs")
    assert is_made_up("deploy_to_staging --now", "Deploy to staging")
    assert not is_made_up("cd src && ls", "go into src and list it")
    assert not is_made_up("rm /tmp/old.log", "delete old.log in tmp")
    assert not is_made_up("cat /etc/passwd", "who has an account?")
    assert not is_made_up("df -h", "How full is it?")
    assert not is_made_up("echo hello", "echo hello for me")


@pytest.mark.parametrize(
    ("words", "command"),
    [
        ("kill the process on port 3000", "kill -9 3000"),
        ("delete the main branch", "git checkout main"),
        ("log in to github", "git log"),
        ("clone the repo", "git clone https://example.com/repo.git"),
        ("kick off the build", "bash build.sh"),
        ("clean up the build folder", "rm -rf build"),
        ("delete notes.txt", "rm notes.txt calc.py"),
        ("make a folder called drafts", "mkdir drafts && rm -r old"),
        ("delete the logs", "rm *"),
        ("find the old logs", "find . -name '*.log' -delete"),
        ("look for files ending in log", "find / -name log"),
        ("list the files", "ls > calc.py"),
        ("cancella il file notes.txt", "cat notes.txt"),
        ("edit calc.py in vim", "vim calc.py"),
        ("install the parser from the readme", "install the parser from the readme"),
        ("commit my work", "git commit -m"),
        ("commit my work", "git commit -a"),
        ("which variable is missing", "which $1"),
        ("find the python files", "find . -name '*.py'}"),
    ],
)
def test_a_command_for_another_job_is_beside_the_point(words, command):
    assert is_beside_the_point(command, words)


@pytest.mark.parametrize(
    ("words", "command"),
    [
        ("kill process 4242", "kill 4242"),
        ("crea una cartella chiamata bozze", "mkdir -p bozze"),
        ("copy calc dot py to backup dot py", "cp calc.py backup.py"),
        ("which processes are running", "ps aux | head -n 20"),
        ("what version of python do I have", "python3 --version"),
        ("install requests with pip", "pip install requests"),
        ("commit with the message fix rounding", "git commit -m 'fix rounding'"),
        ("pull the latest changes", "git pull"),
    ],
)
def test_a_command_that_the_words_describe_is_not(words, command):
    assert not is_beside_the_point(command, words)
