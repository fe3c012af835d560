"""Things that belong together, directly or through others."""

from collections.abc import Hashable
from typing import Generic, TypeVar

Member = TypeVar("Member", bound=Hashable)


class Groups(Generic[Member]):
    """Union-find. What was never joined is a group of its own."""

    def __init__(self) -> None:
        self._parents: dict[Member, Member] = {}

    def root(self, member: Member) -> Member:
        parents = self._parents
        while (parent := parents.get(member, member)) != member:
            parents[member] = parents.get(parent, parent)
            member = parents[member]
        return member

    def join(self, one: Member, other: Member) -> None:
        self._parents[self.root(one)] = self.root(other)
