"""Walls and doorways, which follow from where rooms lie. Metres, in the world frame."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

from sayso_core.world import Room
from sayso_kinematics.planar import Vec2, Vec3

WALL_THICKNESS_M = 0.1
WALL_HEIGHT_M = 1.2
"""Low enough for a viewer to see into every room."""
DOORWAY_M = 1.1
SHORTEST_WALL_M = 0.1


@dataclass(frozen=True)
class Stretch:
    """Part of a room's boundary. It lies where coordinate `axis` equals `level`, from `start` to `end` in the other."""

    axis: int
    level: float
    start: float
    end: float

    @property
    def middle(self) -> Vec2:
        along = (self.start + self.end) / 2
        return (self.level, along) if self.axis == 0 else (along, self.level)

    @property
    def wall_size(self) -> Vec3:
        length = round(self.end - self.start, 6)
        return (
            (WALL_THICKNESS_M, length, WALL_HEIGHT_M) if self.axis == 0 else (length, WALL_THICKNESS_M, WALL_HEIGHT_M)
        )

    def in_line_with(self, other: "Stretch") -> bool:
        return self.axis == other.axis and abs(self.level - other.level) < WALL_THICKNESS_M / 2

    def opening(self) -> "Stretch":
        """A doorway in its middle."""
        along = (self.start + self.end) / 2
        return Stretch(self.axis, self.level, along - DOORWAY_M / 2, along + DOORWAY_M / 2)

    def without(self, other: "Stretch") -> list["Stretch"]:
        if not self.in_line_with(other):
            return [self]
        spans = (self.start, min(self.end, other.start)), (max(self.start, other.end), self.end)
        return [Stretch(self.axis, self.level, start, end) for start, end in spans if end - start > SHORTEST_WALL_M]


def sides(room: Room) -> list[Stretch]:
    """Its four sides: at the least x, the greatest x, the least y and the greatest y."""
    spans = [(centre - size / 2, centre + size / 2) for centre, size in zip(room.position, room.size, strict=True)]
    return [Stretch(axis, level, *spans[1 - axis]) for axis in (0, 1) for level in spans[axis]]


def doorways(rooms: Mapping[str, Room]) -> list[Stretch]:
    """One wherever two rooms adjoin, and a way out of the first room of each group that adjoin."""
    return list(_doorways(tuple(rooms.values())))


@lru_cache(maxsize=8)
def _doorways(rooms: tuple[Room, ...]) -> list[Stretch]:
    found = []
    entered = set()
    for first, second in combinations(rooms, 2):
        for shared in _shared(first, second):
            found.append(shared.opening())
            entered.add(second.name)
    return found + [sides(room)[0].opening() for room in rooms if room.name not in entered]


def walls(rooms: Mapping[str, Room], walled: Collection[str]) -> list[Stretch]:
    """The sides of the walled rooms, less their doorways. Neighbours share a wall."""
    openings, built = doorways(rooms), list[Stretch]()
    for side in (side for name in walled for side in sides(rooms[name])):
        pieces = [side]
        for taken in openings + built:
            pieces = [rest for piece in pieces for rest in piece.without(taken)]
        built += pieces
    return built


def _shared(first: Room, second: Room) -> Iterator[Stretch]:
    for mine in sides(first):
        for theirs in sides(second):
            start, end = max(mine.start, theirs.start), min(mine.end, theirs.end)
            if mine.in_line_with(theirs) and end - start >= DOORWAY_M:
                yield Stretch(mine.axis, mine.level, start, end)
