"""Times turning the extension on beside Rigify, each in a fresh process, once Python has compiled it."""

import os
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
        os.symlink(CHECKOUT, f"{folder}/creature_tools")
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = f"{folder}/compiled"

        def milliseconds(module):
            command = [sys.executable, "-c", _TIMED.format(folder=folder, module=module)]
            return 1000 * float(subprocess.check_output(command).split(b"TOOK")[1])

        pairs = [(milliseconds("bl_ext.b.creature_tools"), milliseconds("rigify")) for _ in range(10)]
    ours, rigify = map(min, zip(*pairs, strict=True))
    yield f"to 50 ms, or Rigify's {rigify:.0f}", ours, max(50, rigify), "ms", 1


if __name__ == "__main__":
    report("Start", measurements)
