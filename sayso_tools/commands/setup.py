"""Download and prepare the models ahead of need. After that nothing needs the network."""

import argparse
import importlib

MODELS = {
    "speech": "sayso_voice.models",
    "language": "llm_planner.models.embedded",
    "vision": "sayso_perception.siglip",
}
"""Each module has `prepare()` and `is_prepared()`."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--only", nargs="+", choices=MODELS, default=list(MODELS), help="prepare just these")


def run(args: argparse.Namespace) -> int:
    from sayso_core.storage import cache_dir

    for name in args.only:
        print(f"Preparing the {name} model...", flush=True)
        importlib.import_module(MODELS[name]).prepare()
    print(f"Ready, in {cache_dir()}.")
    return 0
