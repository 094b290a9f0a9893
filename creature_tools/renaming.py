"""Puts finished files in their places by rename: all of them, or none."""

from __future__ import annotations

import contextlib
import secrets
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .errors import CreatureError

TEMPORARY = ".creature-"  # starts the name of a file that is being written


class Rename(NamedTuple):
    finished: Path | None  # None removes the target
    target: Path
    new_folders: Sequence[Path] = ()  # made for it, innermost first


def temporary_name(folder: Path, suffix: str = "") -> Path:
    return folder / f"{TEMPORARY}{secrets.token_hex(6)}{suffix}"


def rename_all(renames: Sequence[Rename]) -> None:
    """In order. If one fails, the targets before it become again what they were."""
    spares = {target: temporary_name(target.parent) for _, target, _ in renames if target.exists()}
    done: list[Path] = []
    try:
        for index, (finished, target, _) in enumerate(renames):
            _rename(finished, target, spares.get(target), is_last=index == len(renames) - 1)
            done.append(target)
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt):  # Ctrl-C during a rename is only heard once that is over
            done += [it.target for it in renames[len(done) :][:1] if not (it.finished or it.target).exists()]
        for target in reversed(done if len(done) < len(renames) else []):
            with contextlib.suppress(OSError):  # its spare then stays, as the only copy
                if target in spares:
                    spares.pop(target).replace(target)
                else:
                    target.unlink()
        raise
    finally:
        for spare in spares.values():
            with contextlib.suppress(OSError):
                spare.unlink()


def _rename(finished: Path | None, target: Path, spare: Path | None, is_last: bool) -> None:
    try:
        if finished:
            if spare and not is_last:  # a copy, so that the target is never absent
                shutil.copy2(target, spare)
            finished.replace(target)
        elif spare:
            target.replace(spare)
    except OSError as error:
        advice = (
            "Another program may have it open: close it there, and try again"
            if isinstance(error, PermissionError)
            else "Check the disk, and try again"
        )
        raise CreatureError(
            f"Cannot {'write' if finished else 'remove'} '{target}' ({error.strerror or error}), "
            f"so no file was changed. {advice}."
        ) from error
