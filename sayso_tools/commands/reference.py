"""Print the reference of topics or of parameters, from their own definitions."""

import argparse
import importlib
import json
from collections.abc import Iterator


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("page", choices=("topics", "parameters"))


def run(args: argparse.Namespace) -> int:
    print(f"# {args.page.capitalize()}\n\nThis page is the output of `sayso reference {args.page}`.\n")
    print(*(_topics() if args.page == "topics" else _parameters()), sep="\n")
    return 0


def _topics() -> Iterator[str]:
    from sayso_ros import topics

    yield "Every name is relative, so namespaces and remapping apply. Cameras, joint states and other standard topics"
    yield "are under [hardware](hardware.md), and [plans](plans.md) has the JSON formats.\n"
    yield "| Topic | Type | Carries |\n|---|---|---|"
    for topic in vars(topics).values():
        if isinstance(topic, topics.Topic):
            kind = f"{topic.type.__module__.partition('.')[0]}/{topic.type.__name__}"
            yield f"| `{topic.name}` | `{kind}`{', latched' * topic.latched} | {topic.purpose} |"
    yield "\n| Service or action | Type | Does |\n|---|---|---|"
    yield from (f"| `{name}` | `{kind}` | {purpose} |" for name, (kind, purpose) in topics.CALLS.items())


def _parameters() -> Iterator[str]:
    from sayso_ros.parameters import descriptions
    from sayso_tools.system import NODES, default_parameters

    yield "Each is read once, at the start, and is a [launch argument](install.md#launch-arguments) too."
    yield "Gains, clearances and limits are in the other files of `config/`, each beside its meaning."
    for node, defaults in default_parameters().items():
        if described := descriptions(importlib.import_module(NODES[node].module).Parameters):
            yield f"\n## {node}\n\n| Parameter | Default | Meaning |\n|---|---|---|"
            for name, meaning in described.items():
                yield f"| `{name}` | `{json.dumps(defaults[name])}` | {' '.join(meaning.split())} |"
