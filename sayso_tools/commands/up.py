"""Start the system, take typed commands, and show what it does until Ctrl-C."""

import argparse
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sayso_tools import options

WATCH_S = 0.5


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
    from sayso_tools.launcher import Launcher

    flags = {name: getattr(args, name) for name in ("scene", "speed", "cameras", "microphone", "speaker")}
    settings: dict[str, Any] = dict(args.settings) | {name: value for name, value in flags.items() if value is not None}
    if "scene" in settings:
        from sayso_core.scene import load_scene, scene_path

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
    with launcher:
        _attend(args.namespace, launcher.check)
    return 0


def _attend(namespace: str, check: Callable[[], None]) -> None:
    """Its imports wait until now, so that the nodes are starting meanwhile."""
    from sayso_tools.client import Client
    from sayso_tools.monitor.prompt import Prompt

    with Client(namespace, patience=60.0) as client:
        prompt = Prompt(client)
        print("Sayso is up. Speak, or type a command; Ctrl-C stops the robots and ends it.", flush=True)
        try:
            while True:
                check()
                prompt.read(WATCH_S)
        except KeyboardInterrupt:
            client.stop(confirm=False)


def _setting(text: str) -> tuple[str, str]:
    name, value = text.split(":=", 1)
    return name, value
