"""Arguments that several subcommands share."""

import argparse
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sayso_core.errors import BadInput
from sayso_tools import ros_names

AUDIO_SUFFIXES = {".wav", ".flac", ".mp3", ".m4a", ".ogg", ".oga", ".opus", ".aac", ".aiff", ".aif", ".webm", ".mp4"}


def add_scene(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scene", default="tabletop", help="a shipped scene's name, or a file (default: tabletop)")


def add_model(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("language model")
    group.add_argument("--base-url", metavar="URL", help="an OpenAI-compatible endpoint (default: the embedded model)")
    group.add_argument("--model", metavar="NAME", help='the model at that endpoint, or "none" for the phrasebook alone')
    group.add_argument("--no-phrasebook", dest="phrasebook", action="store_false", default=None, help="the model alone")
    group.add_argument("--trust-model", action="store_true", default=None, help="don't read its interpretations back")
    group.add_argument("--scheme", help="how the model plans: request (the default), direct, staged or guided")


def model_settings(args: argparse.Namespace) -> dict[str, Any]:
    """The planner's parameters that were given."""
    if args.model == "none" and args.phrasebook is False:
        raise BadInput("--model none with --no-phrasebook leaves nothing to understand a sentence with")
    names = ("base_url", "model", "phrasebook", "trust_model", "scheme")
    return {name: getattr(args, name) for name in names if getattr(args, name) is not None}


def add_answering(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="accept read-backs; this answers no other question")
    parser.add_argument("--json", action="store_true", help="print just the record of the last input")


def add_network(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--namespace", type=ros_names.namespace, default="", help="the system's ROS namespace")
    parser.add_argument(
        "--network",
        choices=["loopback", "system"],
        default="loopback",
        help="loopback (the default) stays on this machine; system uses your own DDS settings",
    )


def add_film(add_argument: Callable[..., object]) -> None:
    add_argument("--film", type=picture, metavar="FILE", help="write a film (.gif), or the last picture (.png)")


def speed(text: str) -> float:
    """An argparse type."""
    if not 0 <= float(text) < math.inf:
        raise ValueError(text)
    return float(text)


def picture(text: str) -> Path:
    """An argparse type."""
    if Path(text).suffix.lower() not in (".gif", ".png"):
        raise BadInput(f"--film {text}: the name must end in .gif or .png")
    return Path(text)


def read_input(text: str) -> str | Path:
    """An INPUT is an audio file if it is named like one, or is a path to a file; otherwise it is a sentence."""
    if not text.strip():
        raise BadInput("the input is empty")
    path = Path(text)
    exists = os.access(path, os.F_OK) and path.is_file()
    if path.suffix.lower() in AUDIO_SUFFIXES and not exists:
        raise BadInput(f"{text}: there is no such audio file")
    return path if exists and (path.suffix or "/" in text) else text.encode(errors="replace").decode()
