"""A new kind of robot: a cart on a straight rail along x. It has one skill and a driver."""

from dataclasses import replace

from rclpy.node import Node

from sayso_core.errors import Infeasible
from sayso_core.primitives.base import Primitive
from sayso_core.primitives.quadruped import Walk
from sayso_core.skill import Context, Resolution, skill
from sayso_core.world import Robot, World
from sayso_drivers.driver import Motion

RAIL_M = (0.0, 2.0)
SPEED_M_S = 0.2
TOLERANCE_M = 0.01


@skill("cart")
def slide_to(context: Context, x: float) -> Resolution:
    """Slide the cart along its rail to x, in metres."""
    if not RAIL_M[0] <= x <= RAIL_M[1]:
        raise Infeasible(f"the rail runs from {RAIL_M[0]} to {RAIL_M[1]} m")
    cart = replace(context.robot, position=(x, *context.robot.position[1:]))

    def confirm(seen: World) -> str | None:
        return None if abs(seen.robots[cart.name].position[0] - x) < TOLERANCE_M else "the cart stopped short"

    return Resolution(
        [Walk((cart.position,), (cart.yaw,))], context.world.with_robot(cart), confirm, needs_objects=False
    )


class CartDriver:
    """The hardware node gives it its action servers, the stop and the lease."""

    period = 0.02
    primitives = (Walk,)
    settled = True

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.x = self.goal = robot.position[0]

    def begin(self, primitive: Primitive) -> Motion:
        assert isinstance(primitive, Walk)
        start, self.goal = self.x, primitive.path[-1][0]
        while abs(self.goal - self.x) > TOLERANCE_M / 2:
            yield (self.x - start) / (self.goal - start)
        return None

    def tick(self) -> None:
        """A real cart would send its motor a speed here, and read `x` back from its encoder."""
        step = SPEED_M_S * self.period
        self.x += min(max(self.goal - self.x, -step), step)

    def halt(self, part: str) -> None:
        self.goal = self.x

    def state(self) -> Robot:
        return replace(self.robot, position=(self.x, *self.robot.position[1:]))


def connect(node: Node, robot: Robot) -> CartDriver:
    return CartDriver(robot)
