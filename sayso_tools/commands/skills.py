"""Print the skill reference, from the skills' own definitions."""

import argparse
import json
from typing import Any


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print each skill's JSON schema instead of Markdown")


def run(args: argparse.Namespace) -> int:
    from sayso_core.skill import all_skills

    skills = [{"robots": list(each.kinds), **each.parameters.model_json_schema()} for each in all_skills()]
    print(json.dumps(skills, indent=2) if args.json else _reference(skills))
    return 0


def _reference(skills: list[dict[str, Any]]) -> str:
    lines = ["# Skills", "", "This page is the output of `sayso skills`.", ""]
    lines.append("A position is a name, or `[x, y, z]` in metres in the world frame. `?` marks an optional parameter.")
    for robots in sorted({tuple(skill["robots"]) for skill in skills}):
        lines += ["", f"## {', '.join(robots)}", "", "| Skill | Does |", "|---|---|"]
        for skill in (skill for skill in skills if tuple(skill["robots"]) == robots):
            names = [name + "?" * (name not in skill.get("required", ())) for name in skill["properties"]]
            lines.append(f"| `{skill['title']}({', '.join(names)})` | {' '.join(skill['description'].split())} |")
    return "\n".join(lines)
