"""Turns a scene file into a world. A mistake gets its line, and the valid choices."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from sayso_core import layout, machinery
from sayso_core.errors import BadInput, Infeasible, unknown
from sayso_core.kinds import kind_of
from sayso_core.names import fold
from sayso_core.placing import OVERLAP_M, Surfaces, overlapping
from sayso_core.plugins import BUILT_IN_KINDS
from sayso_core.scene_defaults import completed, lay_out_rooms
from sayso_core.scene_schema import ObjectEntry, RobotEntry, SceneFile
from sayso_core.skill import robot_kinds
from sayso_core.world import FLOOR, Robot, Thing, World, is_fixed
from sayso_kinematics.document import Document, read_document
from sayso_kinematics.planar import Vec2
from sayso_kinematics.resources import share_dir


def shipped_scenes() -> dict[str, Path]:
    return {path.stem: path for path in sorted((share_dir() / "config" / "scenes").glob("*.yaml"))}


def scene_path(scene: str) -> Path:
    """The file behind a shipped scene's name or a path. Raises BadInput."""
    path = shipped_scenes().get(scene) or Path(scene).expanduser().absolute()
    if not path.exists():
        raise BadInput(unknown("scene or scene file", scene, shipped_scenes()))
    return path


def load_scene(scene: str) -> World:
    """Read a shipped scene or a file. Raises BadInput."""
    return _Builder(read_document(scene_path(scene))).build()


def build_scene(data: Mapping[str, Any], source: str = "the scene") -> World:
    """The same for a scene that is already data."""
    return _Builder(Document(source, data)).build()


def with_robots(scene: World, names: str) -> World:
    """The scene with only these robots, given with commas, and without what the others hold. Empty means all."""
    try:
        robots = {robot.name: robot for robot in (scene.robot(name) for name in names.split(",") if name.strip())}
    except Infeasible as error:
        raise BadInput(f"parameter robots: {error}") from error
    absent = scene.robots.keys() - robots.keys() if robots else set()
    objects = {name: thing for name, thing in scene.objects.items() if absent.isdisjoint(scene.supports(name))}
    return replace(scene, robots=robots or scene.robots, objects=objects)


class _Builder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.floors, self.surfaces = layout.Floors(), Surfaces()
        try:
            self.scene = completed(SceneFile.model_validate(document.data))
        except ValidationError as error:
            raise document.explain(error) from error
        # Where the ground has the names of rooms, a fixed object may be called "floor", as a patch of it.
        patch = self.scene.objects.get(FLOOR) if self.scene.rooms else None
        self.names = {} if patch and patch.fixed else {FLOOR: FLOOR}
        self.section: dict[str, str] = {}
        for section in ("rooms", "robots", "objects"):
            for name in getattr(self.scene, section):
                if fold(name) in self.names:
                    raise document.error((section, name), f"the name is already taken by {self.names[fold(name)]!r}")
                self.names[fold(name)], self.section[name] = name, section

    def build(self) -> World:
        scene_id = hashlib.sha256(self.scene.model_dump_json().encode()).hexdigest()[:12]
        with self._blame("rooms"):
            world = World(rooms=lay_out_rooms(self.scene), scene_id=scene_id)
        for name in self._order():
            with self._blame(self.section[name], name, "at"):
                if name in self.scene.robots:
                    world = world.with_robot(self._robot(world, name, self.scene.robots[name]))
                else:
                    world = world.with_thing(self._thing(world, name, self.scene.objects[name]))
        world = self._supported(world)
        for first, second in overlapping(world):
            raise self.document.error(("objects", second.name, "at"), f"it overlaps {first.name!r}")
        for name, cause in machinery.mistakes(world):
            raise self.document.error(("objects", name), cause)
        world = machinery.at_rest(world)
        robots = {name: world.robots[name] for name in self.scene.robots}
        return replace(world, robots=robots, objects={name: world.objects[name] for name in self.scene.objects})

    def _order(self) -> list[str]:
        """The file's order, fixed things first and robots last, except that nothing comes before what it is at."""
        entries: dict[str, ObjectEntry | RobotEntry] = {
            **dict(sorted(self.scene.objects.items(), key=lambda item: not item[1].fixed)),
            **self.scene.robots,
        }
        base = {name: self._named(entry.at, name, "at") for name, entry in entries.items() if isinstance(entry.at, str)}
        try:
            TopologicalSorter({name: [under] for name, under in base.items()}).prepare()
        except CycleError as error:
            circle = error.args[1]
            cause = f"these rest on each other in a circle: {', '.join(circle[1:])}"
            raise self.document.error((self.section[circle[0]], circle[0], "at"), cause) from error
        order: dict[str, None] = {}
        for name in entries:
            chain = [name]
            while chain[-1] not in order and base.get(chain[-1]) in entries:
                chain.append(base[chain[-1]])
            order |= dict.fromkeys(reversed(chain))
        return list(order)

    def _supported(self, world: World) -> World:
        """A thing that is given its height rests on what is under it, even if that comes later in the file."""
        for name, entry in self.scene.objects.items():
            thing = world.objects[name]
            if not isinstance(entry.at, str) and len(entry.at) == 3 and thing.bottom > OVERLAP_M:
                under = world.objects.get(world.support_of(thing))
                differs = under and under.name != thing.at and (under.fixed or not thing.fixed)
                if under and differs and name not in world.supports(under.name):
                    world = world.with_thing(replace(thing, at=under.name))
        return world

    def _robot(self, world: World, name: str, entry: RobotEntry) -> Robot:
        if fold(entry.kind) not in BUILT_IN_KINDS and fold(entry.kind) not in robot_kinds():  # That loads every skill.
            raise self.document.error(("robots", name, "kind"), unknown("kind of robot", entry.kind, robot_kinds()))
        robot = Robot(name, fold(entry.kind), (0.0, 0.0, 0.0), math.radians(entry.yaw), aliases=entry.aliases)
        if isinstance(entry.at, str):
            base = self.names[fold(entry.at)]
            if base in world.robots:
                raise Infeasible("a robot can't start on another robot")
            if base in world.objects:
                return layout.place_robot_at(world, robot, world.objects[base])
            return self.floors.place_robot(world, robot, base)
        x, y, *z = entry.at
        loose = [thing.name for thing in world.objects.values() if not thing.fixed and min(thing.size[:2]) < 0.5]
        at, height = world.surface_under(
            (x, y), z[0] + 0.01 if z else math.inf, loose + ([] if z else self._overhead(world, (x, y)))
        )
        return replace(robot, position=(x, y, z[0] if z else height), at=at)

    def _thing(self, world: World, name: str, entry: ObjectEntry) -> Thing:
        kind = kind_of(entry.kind, fixed=entry.fixed)
        size = entry.size or kind.size
        thing = Thing(
            name=name,
            kind=entry.kind.lower(),
            position=(0.0, 0.0, size[2] / 2),
            size=size,
            yaw=math.radians(entry.yaw or 0.0),
            shape=entry.shape or kind.shape,
            color=(entry.color or kind.color).lower(),
            mass=entry.mass or (kind.mass if entry.fixed else kind.mass_at(size)),
            fixed=entry.fixed,
            state=(entry.state or "").lower(),
            controls=self._named(entry.controls, name, "controls") if entry.controls else "",
            mechanism=entry.mechanism,
            aliases=entry.aliases,
        )
        if isinstance(entry.at, str):
            base = self.names[fold(entry.at)]
            if base not in world.objects and base not in world.robots:
                return self.floors.place(world, thing, base)
            if base in world.robots:
                return layout.place_in_hand(world, thing, world.robots[base])
            return self.surfaces.place(world, thing, world.objects[base])
        x, y, *z = entry.at
        if z:
            if z[0] < size[2] / 2 - 0.005 and not entry.fixed:
                raise Infeasible(f"it is partly under the ground: z is its centre, so at least {size[2] / 2:g}")
            thing = replace(thing, position=(x, y, z[0]))
            return replace(thing, at=world.support_of(thing))
        at, height = world.surface_under((x, y), ignore=self._overhead(world, (x, y)))
        return replace(thing, position=(x, y, height + size[2] / 2), at=at)

    def _overhead(self, world: World, point: Vec2) -> list[str]:
        """Fixed things that hang in the air there, such as a lamp: nothing placed by [x, y] lands on them."""
        near = world.index.pick(world.near(point) & world.index.where(is_fixed))
        ground = {t.name: world.objects[t.at].surface if t.at in world.objects else 0.0 for t in near}
        return [thing.name for thing in near if thing.bottom > ground[thing.name] + 0.3]

    def _named(self, name: str, *place: str) -> str:
        if fold(name) not in self.names:
            cause = unknown("object, room or robot", name, self.names.values())
            raise self.document.error((self.section[place[0]], *place), cause)
        return self.names[fold(name)]

    @contextmanager
    def _blame(self, *place: str) -> Iterator[None]:
        try:
            yield
        except Infeasible as error:
            raise self.document.error(place, str(error)) from error
