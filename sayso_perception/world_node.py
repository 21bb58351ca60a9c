"""The world node: the one writer of /world."""

from dataclasses import dataclass

from rclpy.node import Node

from sayso_core.observation import Observation
from sayso_core.scene import load_scene
from sayso_core.wire import to_json
from sayso_core.world import World
from sayso_perception.fusion import first_world, fuse
from sayso_ros import topics
from sayso_ros.loop import forever, run_node
from sayso_ros.parameters import declare


@dataclass(frozen=True)
class Parameters:
    scene: str = "tabletop"
    """A shipped scene's name, or a file. A running simulator's scene takes its place."""
    cameras: bool = False
    """Know only the map and the furniture beforehand, and learn of loose objects by sight."""


class WorldNode:
    """Publishes after each observation, once every robot has been seen. Silence thus means a dead source."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.parameters = declare(node, Parameters)
        self.world = first_world(load_scene(self.parameters.scene), cameras=self.parameters.cameras)
        self._publish = topics.WORLD.writer(node)
        self._early: Observation | None = None
        """An observation of a scene that hasn't arrived yet."""
        topics.SCENE.read_json(node, World, self._begin)
        topics.OBSERVATIONS.read_json(node, Observation, self._observe)

    def _begin(self, scene: World) -> None:
        self.world = first_world(scene, cameras=self.parameters.cameras)
        if self._early:
            self._observe(self._early)

    def _observe(self, seen: Observation) -> None:
        before, self.world = self.world, fuse(self.world, seen)
        self._early = seen if self.world is before else None
        if self.world is not before and all(robot.seen_at >= 0 for robot in self.world.robots.values()):
            self._publish(to_json(self.world))


async def serve(node: Node) -> None:
    WorldNode(node)
    await forever()


def main() -> None:
    run_node("world", serve)


if __name__ == "__main__":
    main()
