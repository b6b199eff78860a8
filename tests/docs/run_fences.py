"""Run the examples given on standard input, as a reader would: in order, with Python's names kept."""

import json
import subprocess
import sys

names = {"__name__": "reader"}
for language, code in json.load(sys.stdin):
    print(code, file=sys.stderr, flush=True)
    if language == "python":
        exec(code, names)
    else:
        subprocess.run(["bash", "-euo", "pipefail", "-c", code], check=True, stdin=subprocess.DEVNULL)
