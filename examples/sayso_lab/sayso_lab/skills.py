"""Skills that use the lab's other ROS nodes. The model is shown each one's signature and docstring."""

from typing import Annotated

from pydantic import Field

from sayso_core.primitives.ros import CallAction, CallService, Publish
from sayso_core.skill import Context, Resolution, skill


@skill()
def switch_fan(context: Context, on: bool) -> Resolution:
    """Switch the extractor fan on or off."""
    return Resolution(
        [CallService("fan/power", "std_srvs/srv/SetBool", {"data": on})], context.world, needs_objects=False
    )


@skill()
def show_sign(context: Context, text: Annotated[str, Field(max_length=40)]) -> Resolution:
    """Show a few words on the sign over the door."""
    return Resolution([Publish("sign/text", "std_msgs/msg/String", {"data": text})], context.world, needs_objects=False)


@skill()
def stir(context: Context, seconds: Annotated[float, Field(gt=0, le=600)]) -> Resolution:
    """Run the stirrer for a while."""
    run = CallAction("stirrer/run", "sayso/action/Wait", {"seconds": seconds}, seconds=seconds + 30)
    return Resolution([run], context.world, needs_objects=False)
