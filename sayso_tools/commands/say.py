"""Send a sentence or an audio file to the running system, show its progress, and wait for the outcome."""

import argparse

from sayso_tools import options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("words", nargs="+", metavar="INPUT", help="a sentence or an audio file")
    options.add_answering(parser)
    options.add_network(parser)


def run(args: argparse.Namespace) -> int:
    from sayso_tools.client import Client
    from sayso_tools.network import joined
    from sayso_tools.session import give
    from sayso_tools.terminal import Progress, conclude

    given = options.read_input(" ".join(args.words))
    with joined(args.network), Client(args.namespace) as client:
        outcome = give(client, given, Progress(as_json=args.json), yes=args.yes)
        if args.json:
            client.await_world()
        return conclude(outcome, client.last_world, as_json=args.json)
