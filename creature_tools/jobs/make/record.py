"""What the last `make` into a folder read and wrote, so that the next does only what has changed."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from ... import outputs, storage
from ...errors import CreatureError
from ...validation import read_versioned
from ..batch.ledger import stamp_of, tools_digest
from ..export.earlier import INSTEAD
from ..export.source import Source, source_of
from . import Settings

VERSION = 1
_CLAIM = outputs.by_seal(())


class Place:
    """The paths of one creature in a folder. No engine imports what is in its `source` folder."""

    def __init__(self, folder: Path, name: str, engine: str) -> None:
        self.folder, self.name = folder, name
        usual, for_unity = folder / "source", folder / "source~"
        source = for_unity if engine == "unity" else usual
        self.source = next((it for it in (source, usual, for_unity) if (it / f"{name}.make.json").exists()), source)
        self.blend, self.record = self.source / f"{name}.blend", self.source / f"{name}.make.json"
        self.page = folder / f"{name}.html"


class Record:
    """Empty if there was none."""

    def __init__(self, place: Place, file: str, settings: Settings) -> None:
        self._place, self._file, self._settings = place, Path(file), settings
        self._stamps: dict[Path, list[Any]] = {}
        outputs.check_derived(place.record, _CLAIM, INSTEAD)
        self.last: dict[str, Any] = read_versioned(place.record, VERSION).value if place.record.exists() else {}
        self.is_own_input = storage.same_file(file, place.blend)
        self._source = source_of(file, "", place.source)
        then = Source(**self.last["source"]) if self.last and not self.is_own_input else self._source
        if then != self._source and (path := then.path_from(place.source)):
            raise CreatureError(f"'{place.blend}' was made from '{path}'. Move or delete it, or {INSTEAD}.")

    @property
    def is_edited(self) -> bool:
        """Whether the artist has worked on the saved file."""
        return bool(self.last) and self._digest(self._place.blend) not in ("", self.last["blend"])

    @property
    def is_from_same_input(self) -> bool:
        return bool(self.last) and self.last["input"] == self._inputs(self.last["reads"])

    @property
    def is_baked(self) -> bool:
        return self.is_from_same_input and self.last["asked"] == self._asked() and self._place.blend.exists()

    @property
    def is_delivered(self) -> bool:
        """Whether every file is there, and comes from the saved file as it is now."""
        is_same = self.is_baked and self.last["delivered"] == [self._digest(self._place.blend), self._settings.engine]
        return is_same and all((self._place.folder / each).exists() for each in self.last["files"])

    def claim(self) -> outputs.Claim:
        return outputs.by_digest([self.last["blend"]] if self.last else [])

    def text(self, blend: str, reads: list[str], files: list[Path], told: dict[str, Any]) -> str:
        """`blend` is the digest of a newly saved file, and `reads` are the files that the input read."""
        kept = (
            self.last if not blend and self.last else {"source": self._source._asdict(), "reads": reads, "blend": blend}
        )
        data = {key: kept[key] for key in ("source", "reads", "blend")}
        data["input"] = self.last["input"] if self.is_own_input and self.last else self._inputs(kept["reads"])
        data |= {"asked": self._asked(), "delivered": [blend or self._digest(self._place.blend), self._settings.engine]}
        data |= {"files": [each.relative_to(self._place.folder).as_posix() for each in files], "told": told}
        return storage.json_text(outputs.sealed({"version": VERSION, **data}))

    def _inputs(self, reads: list[str]) -> list[str]:
        return [self._digest(each) for each in (self._file, *(self._file.parent / each for each in reads))]

    def _asked(self) -> str:
        asked = {
            name: each
            for name, each in vars(self._settings).items()
            if name not in ("out", "engine", "name", "replace")
        }
        asked["anatomy"] = asked["anatomy"] and self._digest(Path(asked["anatomy"]))
        return outputs.digest(storage.json_text([asked, tools_digest()]).encode())

    def _digest(self, path: Path) -> str:
        self._stamps[path] = stamp_of(path, self._stamps.get(path))
        return self._stamps[path][2]
