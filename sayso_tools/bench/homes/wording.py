"""Writes an instruction in one of many ways."""

from random import Random

RELATIONS = {
    "front": ("in front of", "just in front of"),
    "behind": ("behind", "right behind"),
    "left": ("to the left of", "on the left of", "left of"),
    "right": ("to the right of", "on the right of"),
    "beside": ("next to", "beside", "near", "closest to"),
}
LINKS = ("", "", "that is ", "which is ", "that's ")
SIZES = {"small": ("small", "smaller", "little"), "large": ("large", "bigger", "big")}
TO_FURNITURE = (
    "go to the {room} and move {thing} onto {place}",
    "go to the {room}, pick up {thing} and put it on {place}",
    "in the {room}, take {thing} and place it on {place}",
    "fetch {thing} from the {room} and leave it on {place}",
    "get {thing} from the {room}, then set it down on {place}",
    "carry {thing} from the {room} to {place}",
    "head to the {room}, grab {thing} and bring it to {place}",
    "find {thing} in the {room} and take it to {place}",
)
TO_THE_USER = (
    "go to the {room} and bring me {thing}",
    "fetch me {thing} from the {room}",
    "get {thing} from the {room} and hand it to me",
    "go into the {room}, pick up {thing} and give it to me",
)
TO_AN_OBJECT = (
    "go to the {room}, take {thing} and put it next to {place}",
    "fetch {thing} from the {room} and set it beside {place}",
)
MANNERS = ("{}.", "{}.", "Please {}.", "Could you {}?", "{}, please.", "I'd like you to {}.")


def words(name: str) -> str:
    return name.replace("_", " ")


def related(rng: Random, thing: str, relation: str, anchor: str) -> str:
    return f"{thing} {rng.choice(LINKS)}{rng.choice(RELATIONS[relation])} {anchor}"


def instruction(rng: Random, templates: tuple[str, ...], room: str, thing: str, place: str) -> str:
    template = rng.choice(templates)
    manner = "{}." if template.startswith("in the") else rng.choice(MANNERS)
    sentence = manner.format(template.format(room=words(room), thing=thing, place=place))
    return sentence[0].upper() + sentence[1:]
