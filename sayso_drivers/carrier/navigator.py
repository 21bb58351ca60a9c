"""Drives the base along a path without stopping at its corners, and finds a new one when something is in the way."""

import math
from collections.abc import Generator, Sequence

import numpy as np
import shapely
from shapely import LineString, Point
from shapely.ops import substring

from sayso_core.errors import Failed
from sayso_drivers.carrier.body import BaseBody
from sayso_drivers.carrier.joint import approach_speed, ramped
from sayso_kinematics import planar
from sayso_kinematics.carrier import BasePose, carrier
from sayso_kinematics.driving import Box, box_outline, find_path

WATCH_PERIOD_S = 0.2
MAPPED_WITHIN_M = 0.04
"""A range reading this near to the map is nothing new."""
CELL_M = 0.08
"""What isn't on the map is remembered as squares of this size."""
MAX_DETOURS = 30
TURN_FIRST_RAD = 0.5
"""It slows as the point that it steers for lies farther to one side, and beyond this it turns on the spot."""
STEERING_GAIN = 5.0
BRAKING_SHARE = 0.6
"""Of the acceleration, used in coming to rest. The remainder is left for corrections."""
STALLED_S, STALLED_WITHIN = 3.0, 0.01
"""It has stalled if for this long it has neither moved nor turned by this many metres and radians."""
CONTACT_MARGIN_M = 0.02


class Navigator:
    """Owns the base's speed. Between motions, and after `brake`, it slows to rest."""

    def __init__(self, base: BaseBody, period: float) -> None:
        self._base, self._period, self._figures = base, period, carrier().drive
        self._speed = self._turn_rate = 0.0
        self._wanted = (0.0, 0.0)

    @property
    def moving(self) -> bool:
        return bool(self._speed or self._turn_rate)

    def brake(self) -> None:
        self._wanted = (0.0, 0.0)

    def tick(self) -> None:
        figures = self._figures
        slowing = abs(self._wanted[0]) < abs(self._speed)
        self._speed = ramped(
            self._speed, self._wanted[0], (figures.braking if slowing else figures.acceleration) * self._period
        )
        self._turn_rate = ramped(self._turn_rate, self._wanted[1], figures.turn_acceleration * self._period)
        self._base.command(self._speed, self._turn_rate)

    def drive(self, goal: BasePose, boxes: tuple[Box, ...]) -> Generator[float, None, int]:
        """Go to a pose, and say how many new paths that took. Raises Failed."""
        mapped = shapely.STRtree([box_outline(box) for box in boxes])
        found: set[Box] = set()
        for detours in range(MAX_DETOURS):
            if planar.distance(self._base.pose(), goal) > 2 * self._figures.position_tolerance:
                path = yield from self._await_path(goal, boxes, mapped, found)
                if not (yield from self._unless_stalled(self._follow(path, mapped, found))):
                    continue
            yield from self._unless_stalled(self._turn_to(goal.yaw))
            return detours
        raise Failed("my way keeps being blocked")

    def _await_path(
        self, goal: BasePose, boxes: tuple[Box, ...], mapped: shapely.STRtree, found: set[Box]
    ) -> Generator[float, None, LineString]:
        """Come to rest, and plan. If there is no way, wait a while for what blocks it to go."""
        yield from self._stop()
        for _ in range(math.ceil(self._figures.patience / WATCH_PERIOD_S)):
            unmapped = self._unmapped(mapped)
            found |= unmapped
            for known in (found, unmapped) if found else (found,):
                path = find_path((*boxes, *sorted(known)), self._base.pose(), goal)
                if path and not _touches(LineString(path), known):
                    found &= known
                    return LineString(path)
            for _ in range(round(WATCH_PERIOD_S / self._period)):
                yield 0.0
        raise Failed("something is blocking my way, and I found no way round it")

    def _follow(self, path: LineString, mapped: shapely.STRtree, found: set[Box]) -> Generator[float, None, bool]:
        """Steer for a point a little farther along the path. False: it is blocked."""
        figures, length, done, since_watch = self._figures, path.length, 0.0, 0.0
        points = shapely.get_coordinates(path)
        marks = np.concatenate([[0.0], np.hypot(*np.diff(points, axis=0).T).cumsum()])
        while True:
            pose = self._base.pose()
            done = max(done, path.project(Point(pose.x, pose.y)))
            aim = [float(np.interp(done + figures.lookahead, marks, points[:, axis])) for axis in (0, 1)]
            ahead, aside = planar.to_local(pose, pose.yaw, aim)
            distance, bearing = math.hypot(ahead, aside), math.atan2(aside, ahead)
            last_leg = length - done <= figures.lookahead
            if last_leg and abs(ahead) < figures.position_tolerance and distance < 2 * figures.position_tolerance:
                return True
            remaining = distance if last_leg else length - done
            speed = approach_speed(remaining, figures.speed, BRAKING_SHARE * figures.acceleration)
            self._wanted = speed * max(1 - abs(bearing) / TURN_FIRST_RAD, 0.0), self._turn_rate_for(bearing)
            if (since_watch := since_watch + self._period) >= WATCH_PERIOD_S:
                since_watch, unmapped = 0.0, self._unmapped(mapped)
                found |= unmapped
                if unmapped and _touches(substring(path, done, done + figures.watch_distance), unmapped):
                    return False
            yield done / length

    def _turn_to(self, yaw: float) -> Generator[float, None, bool]:
        while abs(error := planar.wrap(yaw - self._base.pose().yaw)) > self._figures.heading_tolerance:
            self._wanted = 0.0, self._turn_rate_for(error)
            yield 1.0
        yield from self._stop(1.0)
        return True

    def _stop(self, progress: float = 0.0) -> Generator[float, None, None]:
        self.brake()
        while self.moving:
            yield progress

    def _turn_rate_for(self, error: float) -> float:
        figures = self._figures
        fastest = min(figures.turn_speed, STEERING_GAIN * abs(error))
        return approach_speed(error, fastest, BRAKING_SHARE * figures.turn_acceleration)

    def _unless_stalled(self, motion: Generator[float, None, bool]) -> Generator[float, None, bool]:
        anchor, waited = self._base.pose(), 0.0
        while True:
            try:
                yield next(motion)
            except StopIteration as end:
                return bool(end.value)
            if (waited := waited + self._period) > STALLED_S:
                if math.dist(pose := self._base.pose(), anchor) < STALLED_WITHIN:
                    raise Failed("my wheels are stuck")
                anchor, waited = pose, 0.0

    def _unmapped(self, mapped: shapely.STRtree) -> set[Box]:
        """What the range sensor meets that isn't on the map."""
        points = np.array(self._base.scan()).reshape(-1, 2)
        explained = mapped.query(shapely.points(points), "dwithin", MAPPED_WITHIN_M)[0]
        cells = np.round(np.delete(points, explained, axis=0) / CELL_M) * CELL_M
        return {(x, y, CELL_M, CELL_M, 0.0) for x, y in cells.tolist()}


def _touches(path: shapely.Geometry, cells: set[Box]) -> bool:
    """Whether the base would meet any of these on its way along a path."""
    centres: Sequence[planar.Vec2] = [cell[:2] for cell in cells]
    reach = carrier().body.radius + CELL_M / 2 + CONTACT_MARGIN_M
    return bool(centres) and bool(shapely.dwithin(path, shapely.points(centres), reach).any())
