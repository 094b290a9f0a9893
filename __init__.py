"""The Blender extension. It imports inside its functions, since pytest loads this file outside any package."""

_commands = []


def register() -> None:
    import bpy

    from . import operators, panels

    operators.register()
    panels.register()
    _commands.append(bpy.utils.register_cli_command("creature", _run_command))


def unregister() -> None:
    import bpy

    from . import operators, panels

    while _commands:
        bpy.utils.unregister_cli_command(_commands.pop())
    panels.unregister()
    operators.unregister()


def _run_command(arguments: list[str]) -> int:
    from .creature_tools.cli import main

    return main(arguments)
