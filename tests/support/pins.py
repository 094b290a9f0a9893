"""Files that a test holds the product to. `make reference` writes what is new into them."""

import json
import os

from .extension import CHECKOUT

REWRITES = bool(os.environ.get("CREATURE_REWRITE"))


def hold(name, now):
    """`now` has a list of facts for each public thing. None that is pinned may go, and a new one must be pinned."""
    path = CHECKOUT / "tests" / "released" / f"{name}.json"
    pinned = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    assert {key: gone for key, facts in pinned.items() if (gone := set(facts) - set(now.get(key, ())))} == {}
    if REWRITES:
        rows = (
            f"  {json.dumps(key)}: {json.dumps(sorted(facts), ensure_ascii=False)}"
            for key, facts in sorted(now.items())
        )
        path.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")
    else:
        new = {key: more for key, facts in now.items() if (more := set(facts) - set(pinned.get(key, ())))}
        assert new == {}, "Run 'make reference'"
