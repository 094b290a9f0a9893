"""Drawing only: the side panel, overlays and preferences."""


def register() -> None:
    pass


def unregister() -> None:
    pass
