"""Starts Sayso: `ros2 launch sayso sayso.launch.py`. `--show-args` lists the arguments."""

import sys
from pathlib import Path

from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node

from sayso_tools.launcher import BAD_INPUT_STATUS
from sayso_tools.network import loopback_settings
from sayso_tools.system import NODES, SystemSettings, default_parameters, describe

UNSET = "unset"
LAUNCH_ARGUMENTS = ("nodes", "namespace", "network", "params_file")
"""Those that are neither a setting nor a parameter."""
PARKING_TIMEOUTS = {"sigterm_timeout": "3600", "sigkill_timeout": "180"}
"""After Ctrl-C a real arm holds, waiting for a second one. SIGTERM parks it too, and it needs time for that."""


def arguments() -> dict[str, str]:
    """The system's settings and each parameter in config/sayso.yaml, with their descriptions."""
    found: dict[str, list[str]] = {}
    for node, parameters in default_parameters().items():
        for name, default in parameters.items():
            found.setdefault(name, []).append(f"{node} (ships as {default!r})")
    system = {name: field.description for name, field in SystemSettings.model_fields.items()}
    return system | {name: f"Parameter of {', '.join(nodes)}" for name, nodes in found.items()}


def typed_names(context: LaunchContext) -> list[str]:
    """The arguments on the command line, unless that named another launch file, whose own they would be."""
    launched_directly = any(Path(word).name == Path(__file__).name for word in sys.argv)
    return [word.partition(":=")[0] for word in context.argv if launched_directly]


def end_on_bad_input(event: ProcessExited, _: LaunchContext) -> list[Shutdown]:
    """A node that refuses a file or a parameter has said why. Starting again is the only way on."""
    return [Shutdown(reason=f"{event.process_name} refused its input")] * (event.returncode == BAD_INPUT_STATUS)


def start_nodes(context: LaunchContext) -> list[Node]:
    given = context.launch_configurations
    names = [name for name in (*arguments(), *typed_names(context)) if name not in LAUNCH_ARGUMENTS]
    settings = {name: given[name] for name in names if given[name] != UNSET}
    params_file = Path(given["params_file"]) if given["params_file"] else None
    network = loopback_settings() if given["network"] == "loopback" else {}
    return [
        Node(
            package="sayso",
            executable=spec.name,
            exec_name=spec.name,
            namespace=given["namespace"] or None,
            parameters=[dict(spec.parameters)] if spec.parameters else None,
            additional_env={**spec.environment, **network},
            remappings=list(spec.remappings),
            prefix=" ".join(spec.prefix) or None,
            output="screen",
            on_exit=end_on_bad_input if spec.essential else None,
            **(PARKING_TIMEOUTS if spec.parks else {}),
        )
        for spec in describe(
            given["nodes"].split(",") if given["nodes"] else None, settings, params_file, given["network"]
        )
    ]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("nodes", default_value="", description=f"Only some of {','.join(NODES)}"),
            DeclareLaunchArgument("namespace", default_value="", description="Namespace of every node and topic"),
            DeclareLaunchArgument(
                "network",
                default_value="loopback",
                choices=["loopback", "system"],
                description="With system, anyone on your DDS domain can command the robot",
            ),
            DeclareLaunchArgument("params_file", default_value="", description="Laid over config/sayso.yaml"),
            *(
                DeclareLaunchArgument(name, default_value=UNSET, description=description)
                for name, description in arguments().items()
            ),
            OpaqueFunction(function=start_nodes),
        ]
    )
