"""Trails in files: our JSON, or text with one state a line."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from trailsmith.circuit.notation import parse_state
from trailsmith.circuit.primitive import Primitive
from trailsmith.errors import InputError
from trailsmith.search.result import (
    Differential,
    PairWitness,
    Record,
    Result,
    TrailWitness,
    Verdict,
    json_object,
)

TEXT_VERSION = 1
MAX_FILE_BYTES = 64 << 20
_HEADER = re.compile(r"#\s*trailsmith\s+trail\s+v(\d{1,9})\s*:(.*)", re.IGNORECASE)
_PAIR = re.compile(r"^\s*#\s*pair, a:(.*)", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class TrailFile:
    states: list[tuple[str, str]]
    """Where each state stands, for messages, and its text."""
    primitive: str | None = None
    first_round: int | None = None
    rounds: int | None = None
    parameters: dict[str, int | str] = field(default_factory=dict)
    pair: str | None = None
    """An input that is said to follow the trail."""

    def hint(self, primitive: Primitive) -> int | None:
        """In a text file the pair is only a comment, so one that cannot be read is no error."""
        try:
            return None if self.pair is None else parse_state(primitive, self.pair)
        except InputError:
            return None

    def parsed(self, primitive: Primitive) -> list[int]:
        states = []
        for place, text in self.states:
            try:
                states.append(parse_state(primitive, text))
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
        return states


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB; give a trail or a result")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"cannot read {path} ({error.strerror}); check the path") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None


def read_record(path: Path) -> Result | Verdict | Differential:
    text = read_text(path)
    try:
        kind = json_object(text).get("kind")
        if kind == "count":
            return Differential.from_json(text)
        return Verdict.from_json(text) if kind == "check" else Result.from_json(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_trail(path: Path) -> TrailFile:
    text = read_text(path)
    if text.lstrip().startswith(("{", "[")):
        return trail_in(read_record(path), str(path))
    states, header = [], TrailFile([])
    for number, line in enumerate(text.splitlines(), 1):
        place = f"{path}, line {number}"
        if match := _HEADER.match(line.strip()):
            if header.primitive:
                raise InputError(f"{place}: a second trail starts here; keep one to a file")
            header = _read_header(place, int(match[1]), match[2])
        elif state := line.partition("#")[0].strip():
            states.append((place, state))
    pair = _PAIR.search(text)
    return replace(header, states=states, pair=pair[1] if pair else None)


def trail_in(record: Record, place: str) -> TrailFile:
    states = [(f"{place}, state {i}", text) for i, text in enumerate(states_of(record, place))]
    source = record.witness if isinstance(record, Result) else record
    pair = source.inputs[0] if isinstance(source, PairWitness | Verdict) and source.inputs else None
    about = record.primitive, record.first_round, record.rounds, record.parameters
    return TrailFile(states, *about, pair)


def states_of(record: Record, place: str = "this result") -> tuple[str, ...]:
    if isinstance(record, Verdict):
        return record.states
    if isinstance(record, Result) and isinstance(record.witness, TrailWitness):
        return record.witness.states
    if isinstance(record, Differential):
        raise InputError(f"{place} is a count of trails; give the states of one, one a line")
    raise InputError(f"{place} holds no trail; give the result of a trail search that found one")


def header_line(record: Record) -> str:
    """Says which rounds the trail is for, so that `check` needs no options to read it back."""
    settings = {"first_round": record.first_round, "rounds": record.rounds} | record.parameters
    text = " ".join(f"{name}={value}" for name, value in settings.items())
    return f"# trailsmith trail v{TEXT_VERSION}: {record.primitive} {text}"


def read_settings(texts: list[str]) -> dict[str, int | str]:
    """`NAME=VALUE` entries; a value is an integer where it reads as one."""
    settings: dict[str, int | str] = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        if not name or not value:
            raise InputError(f"cannot read {text!r}; write NAME=VALUE")
        if name in settings:
            raise InputError(f"{name} is set twice; keep one")
        settings[name] = int(value) if re.fullmatch(r"-?\d{1,9}", value) else value
    return settings


def _read_header(place: str, version: int, text: str) -> TrailFile:
    if version != TEXT_VERSION:
        raise InputError(f"{place}: this release reads trail format {TEXT_VERSION}; upgrade it")
    name, *entries = text.lower().split() or [""]
    try:
        settings = read_settings(entries)
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
    first_round, rounds = settings.pop("first_round", None), settings.pop("rounds", None)
    if not isinstance(first_round, int) or not isinstance(rounds, int):
        raise InputError(f"{place}: the header lacks first_round or rounds; restore or delete it")
    return TrailFile([], name, first_round, rounds, settings)
