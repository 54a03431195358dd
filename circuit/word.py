"""The word type that a round is written in, and its concrete form."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, Self

from trailsmith.errors import InputError


class Word(ABC):
    """A fixed-width bit vector; bit 0 is the least significant.

    A round written on words is the reference when given `Value`s, and is traced when given symbols.
    """

    __slots__ = ()
    width: int

    @abstractmethod
    def __xor__(self, other: Self | int) -> Self: ...

    @abstractmethod
    def __and__(self, other: Self | int) -> Self: ...

    @abstractmethod
    def __lshift__(self, distance: int) -> Self: ...

    @abstractmethod
    def __rshift__(self, distance: int) -> Self: ...

    def __invert__(self) -> Self:
        return self ^ self.mask

    def __or__(self, other: Self | int) -> Self:
        self._check_operand(other)
        return ~(~self & (other ^ self.mask))

    def __rxor__(self, other: int) -> Self:
        return self ^ other

    def __rand__(self, other: int) -> Self:
        return self & other

    def __ror__(self, other: int) -> Self:
        return self | other

    def rotl(self, distance: int) -> Self:
        distance %= self.width
        return (self << distance) ^ (self >> (self.width - distance))

    def rotr(self, distance: int) -> Self:
        return self.rotl(-distance)

    @property
    def mask(self) -> int:
        return (1 << self.width) - 1

    def __bool__(self) -> bool:
        raise InputError("a round cannot branch on a word; select with & and ^ instead")

    def _check_operand(self, other: Word | int) -> None:
        if isinstance(other, Word):
            if other.width != self.width:
                raise InputError(
                    f"words of {self.width} and {other.width} bits are mixed; use one width"
                )
        elif not 0 <= other <= self.mask:
            raise InputError(f"constant {other:#x} does not fit {self.width} bits; mask it first")


class Value(Word):
    """A concrete word: one integer, or a numpy array of them that runs a whole batch at once."""

    __slots__ = ("value", "width")

    def __init__(self, value: Any, width: int) -> None:
        self.value = value
        self.width = width

    def __xor__(self, other: Self | int) -> Self:
        return type(self)(self.value ^ self._operand(other), self.width)

    def __and__(self, other: Self | int) -> Self:
        return type(self)(self.value & self._operand(other), self.width)

    def __or__(self, other: Self | int) -> Self:
        return type(self)(self.value | self._operand(other), self.width)

    def __lshift__(self, distance: int) -> Self:
        return type(self)((self.value << min(distance, self.width)) & self.mask, self.width)

    def __rshift__(self, distance: int) -> Self:
        return type(self)(self.value >> min(distance, self.width), self.width)

    def _operand(self, other: Self | int) -> Any:
        self._check_operand(other)
        return other.value if isinstance(other, Value) else other
