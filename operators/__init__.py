"""Buttons: each gathers settings, calls one job and shows its report."""


def register() -> None:
    pass


def unregister() -> None:
    pass
