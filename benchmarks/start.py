"""Times turning the extension on beside Rigify, each in a fresh process, once Python has compiled it."""

import subprocess
import sys
import tempfile

from measuring import CHECKOUT, report

_TIMED = """
import os, time, bpy, addon_utils
bpy.context.preferences.extensions.repos.new(name="b", module="b", custom_directory={folder!r})
start = time.perf_counter()
assert addon_utils.enable({module!r}, default_set=True)
print("TOOK", time.perf_counter() - start, flush=True)
os._exit(0)
"""


def measurements():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.check_call(["ln", "-s", CHECKOUT, f"{folder}/creature_tools"])

        def best(module):
            command = [sys.executable, "-c", _TIMED.format(folder=folder, module=module)]
            return 1000 * min(float(subprocess.check_output(command).split(b"TOOK")[1]) for _ in range(6))

        ours, rigify = best("bl_ext.b.creature_tools"), best("rigify")
    yield f"to 50 ms, or Rigify's {rigify:.0f}", ours, max(50, rigify), "ms", 1


if __name__ == "__main__":
    report("Start", measurements)
