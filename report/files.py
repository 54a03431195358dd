"""Writing a result to a file, in the format that its extension names."""

from __future__ import annotations

import os
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from trailsmith.errors import InputError
from trailsmith.report import text
from trailsmith.report.trail_file import header_line
from trailsmith.search.result import Record, Result
from trailsmith.system import write_atomically

if TYPE_CHECKING:
    import pandas as pd

RESULT_FORMATS = (".json", ".txt", ".csv", ".md")
_TRAIL_COLUMNS = ["state", "difference", "weight"]


def check_destination(path: Path, formats: Collection[str]) -> str:
    """The format to write. Called before a search too, so that a typo does not cost its result."""
    if path.suffix.lower() not in formats:
        raise InputError(f"cannot tell a format from {path.name!r}; end it in {', '.join(formats)}")
    if os.path.isdir(path) or not os.access(f"{path.parent}/", os.W_OK):  # noqa: PTH112
        raise InputError(
            f"cannot write {path}; name a file in a folder that exists and is writable"
        )
    return path.suffix.lower()


def write(path: Path, content: str) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise InputError(f"cannot write {path} ({error.strerror}); choose another place") from None


def save(record: Record, path: Path) -> None:
    suffix = check_destination(path, RESULT_FORMATS)
    summary = [f"{text.title(record)}: {text.headline(record)}", *text.notes(record)]
    rows = text.trail_rows(record)
    if suffix == ".json":
        write(path, record.to_json())
    elif suffix == ".csv":
        write(path, _frame(record).to_csv(index=False))
    elif suffix == ".md":
        if rows:
            trail = _frame(record)[_TRAIL_COLUMNS]
            summary.insert(1, trail.to_markdown(index=False, disable_numparse=True))
        write(path, "\n\n".join(summary) + "\n")
    elif rows:
        lines = [header_line(record), *(f"# {line}" for line in summary)]
        lines += [f"{state}  # {weight}" if weight else state for state, weight in rows]
        write(path, "\n".join(lines) + "\n")
    else:
        write(path, "".join(f"# {line}\n" for line in summary))


def _frame(record: Record) -> pd.DataFrame:
    """Each row carries the question and the answer, since a CSV file has no caption."""
    import pandas as pd

    about: dict[str, object] = {
        "subject": text.title(record),
        "constraints": text.constraints(record),
        "result": text.headline(record),
    }
    if isinstance(record, Result):
        about |= {"status": record.status, "lower": record.lower, "upper": record.upper}
        if record.balanced is not None:
            about["balanced"] = " ".join(record.balanced)
    rows = [
        dict(zip(_TRAIL_COLUMNS, (i, *row), strict=True))
        for i, row in enumerate(text.trail_rows(record))
    ]
    return pd.DataFrame([row | about for row in rows or [{}]])
