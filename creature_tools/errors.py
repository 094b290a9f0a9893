"""The one kind of failure that a user is meant to see."""


class CreatureError(Exception):
    """Bad input or work that cannot be done. The message names the thing and says what to do."""
