"""The Request language: what a sentence means, in names, relations and goals.

Both interpreters write it. Things are described, not identified, so a request can be saved and run in another world.
The docstrings and field descriptions here are also the schema that a model is given.
"""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue
from pydantic.json_schema import SkipJsonSchema

MAX_REPEATS = 100
MAX_STEPS = 100
GIVE_UP = "give_up"
"""In a staged plan, the call that ends a branch in which the task can't be done."""

Pronoun = Literal["it", "them", "other", "me", "here", "there"]
RelationKind = Literal[
    "on", "in", "to", "into", "from", "of", "under", "next_to", "left_of", "right_of", "in_front_of", "behind",
    "above", "between", "closest_to", "farthest_from", "back",
]  # fmt: skip
ONTO = ("on", "in", "to", "into")
"""The relations that put a thing at its target, not near it."""


class Part(BaseModel):
    """A piece of a request."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def but(self, **fields: object) -> Self:
        """A copy with these fields changed."""
        return self.model_copy(update=fields)


class Description(Part):
    """Picks out things, rooms, people, or a part of the table such as "top left corner"."""

    noun: str = Field(
        default="", description='A name, or a kind with adjectives: "red cube", "biggest fruit". "": any thing.'
    )
    quantity: Literal["the", "any", "all"] = "the"
    count: int | None = Field(default=None, ge=1)
    pronoun: Pronoun | None = None
    relations: tuple["Relation", ...] = Field(default=(), description="Where it is now.")
    excluding: tuple["Description", ...] = ()
    alternatives: tuple["Description", ...] = Field(default=(), description="What will do instead.")


class Relation(Part):
    """A place, relative to something. "to" is on, in or handed to, as suits; "back" is where the thing was before."""

    kind: RelationKind
    target: Description | None = Field(default=None, description="Absent: relative to the thing that is moved.")
    second: Description | None = Field(default=None, description='The other end of "between".')
    distance: float | Literal["little", "lot"] | None = Field(default=None, description="Metres.")

    def redirected(self, kind: RelationKind | None, target: Description) -> "Relation":
        """After "no, in the bowl". One preposition that means "onto" stands for any other."""
        if kind is None or (kind in ONTO and self.kind in ONTO):
            return self.but(target=target)
        return Relation(kind=kind, target=target)


class Condition(Part):
    """The thing is in the place or the state; with neither, there is such a thing."""

    thing: Description
    place: Relation | None = None
    state: Literal["on", "off", "open", "closed", "empty"] | None = None
    negated: bool = False
    formula: SkipJsonSchema[str] = ""
    """In a staged plan, a comparison that is the whole condition."""


class Act(Part):
    """A step that one robot carries out."""

    robot: str | None = Field(default=None, description="Only if the user chose one.")
    arm: Literal["left", "right"] | None = Field(default=None, description="Only if the user chose one.")
    together: bool = Field(default=False, description="It needn't wait for the step before it.")


class Put(Act):
    """Move things to a place, or bring them to a person. With no place, put them down."""

    do: Literal["put"] = "put"
    things: tuple[Description, ...] = Field(min_length=1)
    place: Relation | None = None
    push: bool = False


class Handle(Act):
    """Do something to things. "take": pick up and hold. "fetch": bring to the speaker. "remove": take off
    or out of where it is. "mention": only refer to."""

    do: Literal[
        "take", "fetch", "remove", "find", "press", "turn_on", "turn_off", "open", "deliver", "discard", "swap",
        "mention",
    ]  # fmt: skip
    things: tuple[Description, ...] = Field(min_length=1)


class Arrange(Act):
    """Lay things out. A stack is listed from the bottom. "match", "mismatch" and "spread" put each thing in one of
    the places described: of its own colour, of another colour, or each in a different one."""

    do: Literal["stack", "line", "match", "mismatch", "spread"]
    things: tuple[Description, ...] = Field(min_length=1)
    place: Relation | None = None
    direction: Literal["horizontal", "vertical", "diagonal", "any"] = "any"


class Go(Act):
    """The robot goes to, or climbs onto, a place."""

    do: Literal["go"] = "go"
    place: Relation
    climb: bool = Field(default=False, description="Stand on top of it.")


class Call(Act):
    """Call one skill by name."""

    do: Literal["call"] = "call"
    action: str
    params: dict[str, JsonValue] = {}
    formulas: SkipJsonSchema[dict[str, tuple[str, ...]]] = {}
    """In a staged plan, the parameters that are positions to be worked out."""


class If(Part):
    """Decided against the world when it is reached."""

    do: Literal["if"] = "if"
    condition: Condition
    then: tuple["Step", ...]
    otherwise: tuple["Step", ...] = ()


class Repeat(Part):
    """Repeat steps a number of times, or until a condition holds."""

    do: Literal["repeat"] = "repeat"
    steps: tuple["Step", ...] = Field(min_length=1)
    times: int = Field(default=MAX_REPEATS, ge=1, le=MAX_REPEATS)
    until: Condition | None = None


class Wait(Part):
    """Wait until a condition holds, for at most so many seconds."""

    do: Literal["wait"] = "wait"
    until: Condition
    seconds: float | None = Field(default=None, gt=0)


class Routine(Part):
    """Run a remembered routine. The name "" is the last task."""

    do: Literal["routine"] = "routine"
    name: str


Step = Annotated[Put | Handle | Arrange | Go | Call | If | Repeat | Wait | Routine, Field(discriminator="do")]


class Task(Part):
    """Steps to carry out in order. With no steps, only a prohibition."""

    type: Literal["task"] = "task"
    steps: tuple[Step, ...] = Field(default=(), max_length=MAX_STEPS)
    avoid: tuple[Description, ...] = Field(default=(), description="Things that must not be touched.")
    instead: bool = Field(default=False, description="It replaces the task that is running.")
    tentative: bool = Field(default=False, description="It may not be what was meant, so it is read back.")


class Question(Part):
    """A question, which code answers. "which" lists the things described, "whether" tests the condition."""

    type: Literal["question"] = "question"
    about: Literal["where", "which", "count", "color", "whether", "holding", "doing", "why", "skills", "memory"]
    thing: Description = Description(quantity="all")
    condition: Condition | None = None


class Answer(Part):
    """A reply to the robot's question, or a correction: "yes", "the left one", "no, the blue one"."""

    type: Literal["answer"] = "answer"
    yes: bool | None = None
    choice: Description | None = None
    preposition: SkipJsonSchema[RelationKind | None] = None
    """As in "no, in the bowl", where it makes the choice a destination."""


class Remember(Part):
    """Give a name to a routine (with no steps, the last task), to the place where a thing or the robot is, or to a
    thing."""

    type: Literal["remember"] = "remember"
    what: Literal["routine", "place", "alias"]
    name: str = Field(min_length=1, max_length=80)
    thing: Description | None = None
    task: Task | None = None


class Forget(Part):
    """Forget a remembered name."""

    type: Literal["forget"] = "forget"
    name: str


class Control(Part):
    """Stop everything, or go on with the task that was stopped."""

    type: Literal["stop", "continue"]


class Refusal(Part):
    """Nothing is to move: the words ask for nothing, or for what can't or mustn't be done."""

    type: Literal["refusal"] = "refusal"
    why: Literal["no_request", "no_skill", "absent", "unsafe", "unclear"]
    detail: str = Field(default="", max_length=300, description="The missing skill or thing, in a few words.")


Request = Annotated[Task | Question | Answer | Remember | Forget | Control | Refusal, Field(discriminator="type")]
