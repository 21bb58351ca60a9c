"""Start the system, take typed commands, and show what it does until Ctrl-C."""

import argparse
import signal
import time
from pathlib import Path
from typing import Any

from sayso_tools import options

WATCH_S = 0.5
HEAD_START_S = 3.0
"""The nodes that only watch start once there is a world, or after this long, so that a command waits for fewer."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("settings", nargs="*", type=_setting, metavar="NAME:=VALUE", help="any launch argument")
    parser.add_argument("--scene", help="a shipped scene's name, or a file (default: tabletop)")
    parser.add_argument("--speed", type=options.speed, help="1 is real time (the default); 0 is as fast as it can")
    parser.add_argument("--cameras", action="store_true", default=None, help="find loose objects by sight")
    parser.add_argument("--microphone", metavar="NAME", help='part of its name, or "none"')
    parser.add_argument("--speaker", metavar="NAME", help='part of its name, or "none"')
    parser.add_argument("--nodes", type=lambda text: text.split(","), metavar="A,B", help="start only these nodes")
    parser.add_argument("--params-file", type=Path, metavar="FILE", help="a ROS parameter file")
    options.add_network(parser)
    options.add_model(parser)


def run(args: argparse.Namespace) -> int:
    from sayso_core.scene import load_scene, scene_path
    from sayso_tools.client import Client
    from sayso_tools.launcher import Launcher
    from sayso_tools.monitor.prompt import Prompt

    flags = {name: getattr(args, name) for name in ("scene", "speed", "cameras", "microphone", "speaker")}
    settings: dict[str, Any] = dict(args.settings) | {name: value for name, value in flags.items() if value is not None}
    if "scene" in settings:
        load_scene(settings["scene"])
        settings["scene"] = scene_path(settings["scene"])
    launcher = Launcher(
        args.nodes,
        settings | options.model_settings(args),
        network=args.network,
        namespace=args.namespace,
        params_file=args.params_file,
        echo=True,
    )
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    watchers = {name: launcher.specs.pop(name) for name, spec in list(launcher.specs.items()) if not spec.essential}
    due = time.monotonic() + HEAD_START_S
    with launcher, Client(args.namespace, patience=60.0) as client:
        prompt = Prompt(client)
        print("Sayso is up. Speak, or type a command; Ctrl-C stops the robots and ends it.", flush=True)
        try:
            while True:
                launcher.check()
                while watchers and (client.last_world.robots or time.monotonic() > due):
                    name, launcher.specs[name] = watchers.popitem()
                    launcher.start(name)
                prompt.read(WATCH_S)
        except KeyboardInterrupt:
            client.stop(confirm=False)
    return 0


def _setting(text: str) -> tuple[str, str]:
    name, value = text.split(":=", 1)
    return name, value
