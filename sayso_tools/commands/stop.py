"""Stop every robot of the running system."""

import argparse

from sayso_core.errors import SaysoError
from sayso_tools import options

PATIENCE_S = 5.0


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_network(parser)


def run(args: argparse.Namespace) -> int:
    from sayso_tools.client import Client
    from sayso_tools.network import joined

    with joined(args.network), Client(args.namespace, patience=PATIENCE_S) as client:
        if not client.stop():
            raise SaysoError("The stop was sent, but no executor confirmed it; is Sayso running?")
    print("Stopped.")
    return 0
