import re
import subprocess
import sys

from tests.support.outside import PROJECT, program


def installed_from(page, folder):
    """Installs the package whose files a page of the manual lists. Returns where."""
    manual = (PROJECT / "docs" / page).read_text()
    return installed(re.findall(r"`([\w./]+)`:\n\n```\w+\n(.*?)```", manual, re.DOTALL), folder)


def installed(files, folder):
    source, site = folder / "source", folder / "site"
    source.mkdir()
    for name, content in files:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(content)
    install = [program("uv"), "pip", "install", "--no-config", "--python", sys.executable]
    subprocess.run([*install, "--target", site, source], check=True)
    return site
