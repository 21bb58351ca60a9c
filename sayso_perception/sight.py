"""Turns frames into observations. What the world remembers is recognised in place, so only what is new gets named."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

import numpy as np

from sayso_core.names import fold
from sayso_core.observation import Observation
from sayso_core.world import Thing, World
from sayso_kinematics.pinhole import Frame
from sayso_perception.detection import GOOD_MISFIT, Detection, Detector
from sayso_perception.foreground import foreground
from sayso_perception.measuring import shaped
from sayso_perception.naming import UNKNOWN, Label, Namer
from sayso_perception.remembered import (
    SAME_SIZE_M,
    in_plain_view,
    is_a_partial_view,
    is_a_piece_of,
    is_gone,
    patches_in_place,
    remeasured,
    same_thing,
    without,
)
from sayso_perception.segmentation import Patch, clusters_of, patches_of, shows_color
from sayso_perception.tracks import Track

SAME_MISFIT = 1.0
"""A view whose size suits its kind this much worse shows only a part, or takes in a neighbour."""


class Sight:
    """Reads nothing but frames, the map and the robots' own state."""

    def __init__(self, namer: Namer) -> None:
        self.namer = namer
        self._scene_id = ""
        self._tracks: dict[str, Track] = {}
        """For each name given in this scene. Names aren't used twice."""

    def observe(self, before: World, frames: Sequence[Frame]) -> Observation:
        """What frames of one instant show, given the world with the robots as they were then."""
        if before.scene_id != self._scene_id:
            self._scene_id, self._tracks = before.scene_id, {}
        for thing in (thing for thing in before.objects.values() if not thing.fixed):
            track = self._tracks.setdefault(thing.name, Track(given=True))
            track.given |= thing.let_go_unseen or thing.at in before.robots
        world, stamp, seen = before, max(frame.stamp for frame in frames), set[str]()
        for frame in frames:
            world = self._look(world, frame, seen)
        renamed = [self._with_other_names(thing) for thing in world.objects.values() if not thing.fixed]
        things = tuple(t for t in renamed if t.name in seen or t.aliases != world.objects[t.name].aliases)
        gone = tuple(name for name in before.objects if name not in world.objects)
        return Observation(stamp, (), things, gone, before.scene_id)

    def _look(self, world: World, frame: Frame, seen: set[str]) -> World:
        """The world after a frame. The names of what it shows are added to `seen`."""
        cloud = foreground(frame, world)
        remembered = [
            t for t in world.objects.values() if not t.fixed and world.supports(t.name)[-1] not in world.robots
        ]
        recognised, patches = self._recognise(remembered, patches_of(cloud))
        in_place = [each.thing for each in recognised]
        missing = [thing for thing in remembered if thing not in in_place]
        clusters = filter(in_plain_view, clusters_of(patches))
        joinable = [each for each in recognised if in_plain_view(each.group)]
        detections = Detector(self.namer, _surfaces(world, missing)).explain_all(clusters, joinable)
        absorbed = [each.thing for each in joinable if each not in detections]
        for each in (each for each in recognised if each.thing not in absorbed):
            world = world.with_thing(remeasured(world, each.thing, each.group))
            seen.add(each.thing.name)

        new = [each for each in detections if each not in joinable]
        world, missing = self._admit(world, new, missing + absorbed, seen)
        unseen = [thing for thing in missing if thing.name not in seen]
        doubtful = (thing for thing in unseen if not self._tracks[thing.name].given)
        scraps = [thing for thing in doubtful if self._is_a_scrap(thing, self._tracks[thing.name].label, world, seen)]
        gone = [thing for thing in unseen if is_gone(thing, cloud)]
        return without(world, [*gone, *scraps, *(thing for thing in missing if thing in absorbed)])

    def _admit(
        self, world: World, detections: Sequence[Detection], missing: list[Thing], seen: set[str]
    ) -> tuple[World, list[Thing]]:
        """The world with these in it, from the bottom up, and the remembered things that none of them is."""
        for detection in sorted(detections, key=lambda found: (round(found.thing.bottom, 2), -found.pixels)):
            same = same_thing(detection.thing, missing)
            if not self._is_a_scrap(detection.thing, detection.label, world, seen, [] if same else missing):
                missing = [thing for thing in missing if thing is not same]
                earlier = [same] if same else []
                thing = self._identified(without(_surfaces(world, missing), earlier), detection, same)
                world = without(world, [each for each in earlier if each.name != thing.name]).with_thing(thing)
                seen.add(thing.name)
        return world, missing

    def _is_a_scrap(
        self, thing: Thing, label: Label, world: World, seen: set[str], missing: Sequence[Thing] = ()
    ) -> bool:
        """Whether it is only a piece of another thing. What looks like nothing may be a piece of a hidden one."""
        if label.convincing and label.particular and min(thing.size) > SAME_SIZE_M:
            return False
        wholes = [world.objects[name] for name in seen - {thing.name} if name in world.objects]
        known = [whole for whole in (*wholes, *missing) if self._tracks[whole.name].label.plausible]
        if label.plausible:
            return any(is_a_piece_of(thing, whole) for whole in wholes if whole in known)
        return any(is_a_piece_of(replace(thing, kind=UNKNOWN), whole) for whole in (*wholes, *known))

    def _recognise(self, remembered: Sequence[Thing], patches: list[Patch]) -> tuple[list[Detection], list[Patch]]:
        """The things whose names are settled and that are where they were, and the patches that are left."""
        recognised = []
        for thing in sorted(remembered, key=lambda thing: float(np.prod(thing.size))):
            track = self._tracks[thing.name]
            if track.settled and (group := patches_in_place(thing, patches)):
                recognised.append(Detection(thing, group, track.label))
                patches = [patch for patch in patches if patch not in group]
        return recognised, patches

    def _identified(self, surfaces: World, detection: Detection, same: Thing | None) -> Thing:
        """What was detected, with a name. It keeps an earlier one, unless all its views together now say otherwise."""
        label = detection.label
        if same and label.convincing and label.misfit <= GOOD_MISFIT and not shows_color(detection.group, same.color):
            same = None  # One has been swapped for the other.
        track = self._tracks[same.name] if same else Track()
        if same and is_a_partial_view(same, detection.thing) and track.is_outdone_by(label):
            track = Track()
        track.add(detection, self.namer)
        kind, color = track.label.kind, track.color
        if same and (track.given or kind == UNKNOWN or (kind, color) == (same.kind, same.color)):
            return self._updated(same, track, surfaces, detection)
        thing = replace(shaped(surfaces, detection.group, kind), color=color)
        name, track.misfit = self._new_name(surfaces, thing), self.namer.misfit_as(kind, label)
        self._tracks[name] = track
        return replace(thing, name=name)

    def _updated(self, thing: Thing, track: Track, surfaces: World, detection: Detection) -> Thing:
        """The thing as it is measured now, unless an earlier view of it in this place was better."""
        self._tracks[thing.name], now = track, shaped(surfaces, detection.group, thing.kind)
        misfit = self.namer.misfit_as(thing.kind, detection.label)
        if track.label.particular:
            unlike = track.label.plausible and not detection.label.plausible
            allowed = track.misfit + (-SAME_MISFIT if unlike else SAME_MISFIT)
            worse = misfit > allowed and thing.footprint.intersects(now.footprint)
        else:
            worse = is_a_partial_view(now, thing)
        if worse:
            return thing
        track.misfit = misfit
        return replace(now, name=thing.name, color=thing.color, aliases=thing.aliases)

    def _new_name(self, world: World, thing: Thing) -> str:
        stem = fold(thing.kind if thing.kind == thing.color else f"{thing.color} {thing.kind}")
        taken = {*self._tracks, *map(fold, (*world.objects, *world.rooms, *world.robots))}
        return next(name for number in count(1) if (name := f"{stem}_{number}" if number > 1 else stem) not in taken)

    def _with_other_names(self, thing: Thing) -> Thing:
        names = self.namer.other_names(self._tracks[thing.name].label)
        return replace(thing, aliases=tuple(dict.fromkeys((*thing.aliases, *names))))


def _surfaces(world: World, missing: Sequence[Thing]) -> World:
    """What things may be standing on. A container that wasn't recognised may just be full."""
    return without(world, [thing for thing in missing if not thing.is_container])
