"""The `sayso` command. Only the chosen subcommand's module is imported, so that the others cost nothing."""

import argparse
import gc
import importlib
import sys
from collections.abc import Sequence

from sayso_core.errors import BadInput, SaysoError

OBJECTS_A_COLLECTION = 50_000
"""Most of a short command is imports, which make many objects and no garbage."""
COMMANDS = {
    "demo": "hear a recording, do it in the simulator, and leave a film",
    "setup": "download and prepare the models",
    "up": "start the system",
    "say": "give the running system a sentence or an audio file",
    "stop": "stop every robot",
    "talk": "push to talk: speak a command without the wake word",
    "run": "start the simulator, handle each input, and shut down",
    "plan": "plan with no ROS and no motion",
    "check": "say which step of a plan can't work, and why",
    "transcribe": "print what the voice node would hear",
    "runs": "list the run records",
    "replay": "show a recorded run in the console, or as a film",
    "hindsight": "list or delete what camera-guided trials have learnt",
    "skills": "print the skill reference",
    "reference": "print the reference of topics or of parameters",
    "bench": "measure against the stated targets",
    "plot": "plot benchmark reports side by side",
    "conform": "check that a running driver keeps the safety promises",
    "calibrate": "find a camera's pose from a printed marker",
    "doctor": "check the set-up",
}


def parse(words: list[str]) -> argparse.Namespace:
    """The arguments, with the subcommand's function as `run`. Exits with 2 on a bad call."""
    parser = argparse.ArgumentParser(prog="sayso", description="Say what you want; the robot checks it, then does it.")
    subparsers = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=purpose, description=purpose.capitalize() + ".")
        if words[:1] == [name]:
            module = importlib.import_module(f"sayso_tools.commands.{name}")
            module.configure(subparser)
            subparser.add_argument("--traceback", action="store_true", help="show where an error came from")
            subparser.set_defaults(run=module.run)
    return parser.parse_args(words)


def main(argv: Sequence[str] | None = None) -> int:
    """Exit status: 0 done or answered, 1 any other outcome, 2 a bad call or file."""
    gc.set_threshold(OBJECTS_A_COLLECTION)
    words = list(sys.argv[1:] if argv is None else argv)
    try:
        args = parse(words)
        status: int = args.run(args)
    except KeyboardInterrupt:
        print("sayso: interrupted", file=sys.stderr)
        return 1
    except Exception as error:
        if "--traceback" in words:
            raise
        return _explain(error)
    return status


def _explain(error: Exception) -> int:
    expected = isinstance(error, SaysoError | OSError)
    print(f"sayso: {error}" if expected else f"sayso: {error!r} (--traceback shows where)", file=sys.stderr)
    return 2 if isinstance(error, BadInput) else 1


if __name__ == "__main__":
    sys.exit(main())
