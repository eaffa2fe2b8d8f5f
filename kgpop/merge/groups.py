"""Disjoint sets that know their members."""

from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T", bound=Hashable)


class Groups(Generic[T]):
    def __init__(self) -> None:
        self._groups: dict[T, list[T]] = {}

    def members(self, item: T) -> list[T]:
        return self._groups.setdefault(item, [item])

    def leader(self, item: T) -> T:
        return self.members(item)[0]

    def join(self, first: T, second: T) -> None:
        smaller, larger = sorted((self.members(first), self.members(second)), key=len)
        if smaller is not larger:
            larger += smaller
            self._groups.update(dict.fromkeys(smaller, larger))
