import pytest
from pydantic import BaseModel, PositiveFloat, ValidationError

from sayso_kinematics.document import first_mistake


class Leg(BaseModel, extra="forbid"):
    speed: PositiveFloat


class Trip(BaseModel):
    legs: list[Leg]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('{"legs": [{"speed": 1}, {}]}', "legs.1.speed: this is required"),
        ('{"legs": [{"speed": -2}]}', "legs.0.speed: input should be greater than 0, not -2"),
        ('{"legs": [{"speed": 1, "pace": 1}]}', "legs.0.pace: there is no such key"),
        ('{"legs": "' + "x" * 999 + '"}', f"legs: input should be a valid array, not '{'x' * 40}'"),
        ("[]", "input should be an object"),
        ('{"legs"', "invalid JSON: EOF while parsing an object at line 1 column 7"),
    ],
    ids=["missing", "out of range", "unknown", "long", "whole", "not JSON"],
)
def test_a_mistake_has_its_place_and_its_cause(text, words):
    with pytest.raises(ValidationError) as raised:
        Trip.model_validate_json(text)
    assert first_mistake(raised.value) == words
