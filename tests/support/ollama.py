"""A real Ollama with one model, in a folder and on a port of its own."""

import os
import re
import subprocess
from contextlib import contextmanager

from tests.support.outside import program
from tests.support.waiting import wait_until

# Ollama does not use the template in a GGUF file. This one is ChatML.
MODELFILE = '''PARAMETER num_thread 1
PARAMETER repeat_penalty 1
TEMPLATE """{{ range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
'''


@contextmanager
def ollama(weights, folder, name):
    own = {"HOME": str(folder), "OLLAMA_NO_CLOUD": "1", "PATH": os.environ["PATH"]}
    log, command = folder / "log", program("ollama")
    with log.open("w") as output:
        process = subprocess.Popen(
            [command, "serve"], env=own | {"OLLAMA_HOST": "127.0.0.1:0"}, stdout=output,
            stderr=output,
        )  # fmt: skip
    try:
        host = wait_until(lambda: re.search(r"Listening on (\S+)", log.read_text()), 60)[1]
        (folder / "Modelfile").write_text(f"FROM {weights}\n{MODELFILE}")
        creating = [command, "create", name, "-f", folder / "Modelfile"]
        subprocess.run(creating, env=own | {"OLLAMA_HOST": host}, check=True, capture_output=True)
        yield f"http://{host}"
    finally:
        process.terminate()  # it then ends its runner
        process.wait()
