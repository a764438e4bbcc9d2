import subprocess
import sys

# The collector's callback gives way in mid-parse, to a thread whose stack has another depth.
PARSING_IN_THREADS = """
import ast, gc, time
from concurrent.futures import ThreadPoolExecutor
import sonia_tui.config

def parse_at(depth):
    return parse_at(depth - 1) if depth else len(ast.parse("[1]; " * 200).body)

with ThreadPoolExecutor(4) as pool:
    gc.callbacks.append(lambda *_: time.sleep(0.001))
    gc.set_threshold(50, 10**6, 10**6)
    print(*set(pool.map(parse_at, range(8))))
    gc.callbacks.clear()
"""


def test_threads_may_parse_at_the_same_time():
    run = subprocess.run([sys.executable, "-c", PARSING_IN_THREADS], capture_output=True, text=True)
    assert (run.stdout, run.stderr) == ("200\n", "")
