"""The finished cases of a search, on disk, so that the same search can go on where it stopped.

Each line stands alone: a checksum, then JSON. The checksum covers the journal's subject, so a line
that was torn, or that another search wrote, is never believed; its case is just run again.
"""

from __future__ import annotations

import hashlib
import json
import os
import warnings
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1


class Journal:
    def __init__(self, folder: Path | None, subject: Mapping[str, Any]) -> None:
        """`subject` is all that decides what a case means. With no folder, nothing is kept."""
        self._heading = {"format_version": FORMAT_VERSION, "subject": subject}
        self._name = _digest(json.dumps(self._heading, sort_keys=True))
        self.path = folder / f"{self._name}.journal" if folder else None
        self._outcomes: dict[str, Any] = {}
        self._read_up_to = 0
        self._warned = False

    def outcomes(self) -> Mapping[str, Any]:
        """By case, including what another run has added by now."""
        if self.path:
            with suppress(OSError), self.path.open("rb") as file:
                file.seek(self._read_up_to)
                *lines, unfinished = file.read().split(b"\n")
                self._read_up_to = file.tell() - len(unfinished)
                for line in lines:
                    checksum, _, text = line.decode(errors="replace").partition(" ")
                    if checksum == _digest(self._name + text):
                        entry = json.loads(text)
                        if "case" in entry:
                            self._outcomes.setdefault(entry["case"], entry["outcome"])
        return self._outcomes

    def record(self, case: str, outcome: Any) -> None:
        """A full disk costs the entry, never the search."""
        self._outcomes.setdefault(case, outcome)
        if not self.path:
            return
        entries = [] if self.path.exists() else [self._heading]
        texts = [json.dumps(entry) for entry in [*entries, {"case": case, "outcome": outcome}]]
        # The first newline ends whatever a crash left unfinished.
        lines = "".join(f"\n{_digest(self._name + text)} {text}" for text in texts) + "\n"
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # One appending write, so that two runs cannot interleave within a line.
            descriptor = os.open(self.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o666)
            try:
                os.write(descriptor, lines.encode())
            finally:
                os.close(descriptor)
        except OSError as error:
            if not self._warned:
                message = f"cannot write to {self.path} ({error.strerror})"
                warnings.warn(f"{message}; a restart would repeat some cases", stacklevel=1)
            self._warned = True

    def discard(self) -> None:
        if self.path:
            with suppress(OSError):
                self.path.unlink()


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
