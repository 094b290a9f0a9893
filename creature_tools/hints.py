"""What a name suggests. Names are only ever hints."""

import re

WALK_WORDS = ("walk", "walking", "walkcycle")
GAIT_WORDS = ("trot", "run", "running", "gallop", "crawl", "move")


def hinted(name: str, *words: str) -> bool:
    """Whether one of `words` is a whole word of a name."""
    return not set(words).isdisjoint(word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name))
