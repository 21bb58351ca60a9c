"""Push to talk: Enter opens the running system's microphone for a command, and Enter again sends it."""

import argparse
import contextlib

from sayso_core.errors import SaysoError
from sayso_tools import options


def configure(parser: argparse.ArgumentParser) -> None:
    options.add_network(parser)


def run(args: argparse.Namespace) -> int:
    from std_srvs.srv import SetBool

    from sayso_ros import topics
    from sayso_ros.topics import TALK_SERVICE
    from sayso_tools.client import Client
    from sayso_tools.network import joined

    with joined(args.network), Client(args.namespace) as client, contextlib.suppress(EOFError):

        def set_button(down: bool) -> None:
            reply = client.call(client.request(SetBool, TALK_SERVICE, SetBool.Request(data=down), client.patience))
            if not reply.success:
                raise SaysoError(f"The voice node is {reply.message}.")

        client.follow(topics.SPEECH, lambda text: print(f"Sayso: {text}"))
        set_button(False)
        while True:
            input("Press Enter to talk, or Ctrl-D to leave.\n")
            try:
                set_button(True)
                input("Listening; press Enter when you have finished.\n")
            finally:
                set_button(False)
    return 0
