"""Sentences that the phrasebook reads, judged by where things end up."""

import json
import random

import pytest

from llm_planner.phrasebook.parsers import Vocabulary
from llm_planner.phrasebook.sentences import is_stop, parse
from llm_planner.phrasebook.verbs import VERBS
from llm_planner.phrasebook.words import FUNCTION_WORDS
from sayso_core.goals import InLine, InRegion, Near
from sayso_core.scene import build_scene
from sayso_tools.cli import main

RED, GREEN, BLUE = "red_cube", "green_cube", "blue_cube"
ON_THE_TABLE = {
    "Put all the cubes on the plate": {RED: "plate", GREEN: "plate", BLUE: "plate"},
    "put the blocks on the plate, except the red one": {GREEN: "plate", BLUE: "plate"},
    "put every cube but the red one or the green one on the plate": {BLUE: "plate"},
    "put the cubes on the plate, but don't touch the red cube or the blue cube": {GREEN: "plate"},
    "put the red and green cubes on the plate and the fruit in the blue bowl": {
        RED: "plate",
        GREEN: "plate",
        "lemon": "blue_bowl",
    },
    "stack the red cube on the green cube": {RED: "green_cube"},
    "stack the cubes on the red cube": {GREEN: RED, BLUE: GREEN},
    "put the cubes on the plate without touching the red cube or moving the blue cube": {GREEN: "plate"},
    "pick up the block to the top of the green cube and put it on the plate": {RED: "plate"},
    "if the plate is empty, pick up the lemon and put it on the plate": {"lemon": "plate"},
    "if the plate isn't empty, pick up the lemon. Put it down. Otherwise put the red cube on it": {RED: "plate"},
    "put the red cube on the plate. Put the lemon in the blue bowl if the plate is empty": {RED: "plate"},
    "put the leftmost cube on the plate": {GREEN: "plate"},
    "put the second block from the right on the plate": {RED: "plate"},
    "put the cube closest to the blue bowl on the plate": {BLUE: "plate"},
    "put the cube farthest from the lemon on the plate": {GREEN: "plate"},
    "move the block to the right of the plate onto the plate": {BLUE: "plate"},
    "put the red and blue blocks in their matching bowls": {RED: "red_bowl", BLUE: "blue_bowl"},
    "um, could you put the red cube, no, the blue one on the plate please": {BLUE: "plate"},
    "put the green cube in the red bowl, sorry, on the plate": {GREEN: "plate"},
    "put the green cube next to the red bowl, no, on the plate": {GREEN: "plate"},
    "put the green cube on the plate, no, in front of the red bowl": {GREEN: "floor"},
    "forget that, put the lemon on the plate and then stop": {"lemon": "plate"},
    "put the red cube on the plate, put the blue cube on the plate and put the rest in the red bowl": {
        RED: "plate",
        BLUE: "plate",
        GREEN: "red_bowl",
    },
    "put the, uh, the lemon directly on the plate": {"lemon": "plate"},
    "move the block on the right side of the plate onto the plate": {BLUE: "plate"},
    "if the lemon isn't on the plate, put it there": {"lemon": "plate"},
    "pick up the red cube, then put the cube on the plate": {RED: "plate"},
    "pick up the lemon and put it on the plate": {"lemon": "plate"},
    "if the plate is empty, put the lemon on it, otherwise put it in the blue bowl": {"lemon": "plate"},
    "if there is a cube on the plate, put the lemon in the blue bowl, otherwise put the red cube on the plate": {
        RED: "plate"
    },
    "put the lemon on the plate unless the red bowl is empty": {},
    "wait until the red cube is on the plate, then put the lemon in the blue bowl": {
        RED: "plate",
        "lemon": "blue_bowl",
    },
}
IN_THE_FLAT = {
    "hand me a soda": {"cola_can": "user"},
    "set the glove down on the couch": {"glove": "sofa"},
    "carry the mug on the sofa to the pantry table": {"mug_1": "table_2"},
    "put the mug from the pantry onto the table in the den": {"mug_2": "table_1"},
    "go to the pantry get the mug and bring it here": {"mug_2": "user"},
    "go close to the sofa": {},
    "get close to the sofa": {},
    "approach the sofa": {},
    "walk to the sofa": {},
    "move back to the sofa": {},
    "bring the glove over here": {"glove": "user"},
    "bring back my glove": {"glove": "user"},
    "In the pantry, pick up the mug and give it to me": {"mug_2": "user"},
    "throw both mugs away": {"mug_1": "trash_can", "mug_2": "trash_can"},
    "fetch the pear if it is in the pantry": {"pear": "user"},
    "clear the den table onto the sofa": {"cola_can": "sofa", "glove": "sofa"},
}


@pytest.mark.parametrize(
    ("world", "text", "moved"),
    [("table", *case) for case in ON_THE_TABLE.items()] + [("flat", *case) for case in IN_THE_FLAT.items()],
)
def test_a_plain_command_is_done_with_no_model_and_no_read_back(talk, world, text, moved):
    talking = talk(world)
    outcome = talking.say(text)
    assert (outcome.outcome, outcome.read_back, talking.moved) == ("done", False, moved), outcome.said


@pytest.mark.parametrize(
    ("text", "goal"),
    [
        ("put the green cube in the top right corner", InRegion(GREEN, "top right corner")),
        ("put the lemon in the corner closest to the green cube", InRegion("lemon", "bottom left corner")),
        ("put the blue cube a little to the left of the green cube", Near(BLUE, GREEN, "left", 0.04)),
        ("put the cubes in a horizontal line", InLine((RED, GREEN, BLUE), "horizontal")),
    ],
)
def test_a_place_on_the_table_is_reached(talk, text, goal):
    talking = talk()
    assert talking.say(text).outcome == "done"
    assert goal.holds(talking.robots.world)


@pytest.mark.parametrize(
    "text",
    [
        "put two cubes on the plate",
        "put a cube on the plate twice",
        "repeat two times: put a cube on the plate",
        "repeat twice: pick up a cube and put it on the plate",
        "put a cube on the plate until there are 2 cubes on the plate",
    ],
)
def test_a_number_is_kept_to(talk, text):
    talking = talk()
    assert talking.say(text).outcome == "done"
    assert list(talking.moved.values()) == ["plate", "plate"]


def test_a_swap_and_a_shift_are_by_position(talk):
    talking = talk()
    talking.say("swap the red cube with the green cube", "move the lemon 5 cm to the left")
    before, after = talking.start.objects, talking.robots.world.objects
    assert after[RED].position == pytest.approx(before[GREEN].position, abs=0.03)
    assert after[GREEN].position == pytest.approx(before[RED].position, abs=0.03)
    assert after["lemon"].position[1] - before["lemon"].position[1] == pytest.approx(0.05, abs=0.01)


@pytest.mark.parametrize("link", ["after you", "but first"])
def test_steps_keep_the_order_that_was_asked_for(talk, link):
    outcome = talk().say(f"put the red cube on the plate {link} put the lemon in the blue bowl")
    picked = [step.params["object_name"] for step in outcome.plan if step.action == "pick_up_object"]
    assert picked == ["lemon", RED]


def test_the_chosen_arm_is_used_or_the_command_is_refused(talk):
    assert {step.params["arm"] for step in talk().say("pick up the lemon with the right arm").plan} == {"right"}
    assert talk().say("pick up the lemon with the left arm").outcome == "refused"


@pytest.mark.parametrize(
    ("world", "text", "words"),
    [
        ("table", "don't put the red cube on the plate", "won't"),
        ("table", "the red cube is on the plate", "nothing to do"),
        ("table", "put the purple cube on the plate", "don't see the purple cube"),
        ("table", "put the banana on the plate", "don't see the banana"),
        ("table", "put five cubes on the plate", "only 3"),
        ("table", "put the red cube on the plate tomorrow", "don't see"),
        ("table", "put the red cube on the plate and the banana in the red bowl", "banana"),
        ("table", "put the red cube on the plate without touching the red cube", "leave alone"),
        ("table", "put a cube on the plate 101 times", "didn't understand"),
        ("table", "put the red cube on the plate " * 40, "limit"),
        ("table", "put the non-red cubes on the plate", "didn't understand"),
        ("table", "put the lemon on the plate in five minutes", "understand"),
        ("table", "put the lemon on the plate, never mind that", "understand"),
        ("table", "put the lemon on the plate, forget that, put the red cube on the plate", "understand"),
        ("table", "put the red bowl and the lemon in the red bowl", "the red bowl in itself"),
        ("table", "put the cubes and the lemon next to the lemon", "the lemon next to itself"),
        ("table", "stack the plate and the cubes onto the plate", "itself"),
        ("table", "hold the red cube above the green cube", "understand"),
        ("table", "don't pick up the lemon and put it on the plate", "keep away from the lemon"),
        ("flat", "move the glove", "understand"),
        ("flat", "get out of the pantry", "where to go"),
        ("flat", "go to the pantry and wash the mug", "no skill"),
        ("flat", "throw the pear at me", "hurt"),
        ("flat", "drop the mug from the sofa on me", "hurt"),
        ("flat", "drop the pear on my foot", "hurt"),
        ("flat", "push the glove into me", "hurt"),
        ("flat", "carry me to the pantry", "people"),
        ("flat", "bring me the wine can", "don't see"),
    ],
)
def test_nothing_moves(talk, world, text, words):
    outcome = talk(world).say(text, accept_read_back=True)
    assert outcome.plan == []
    assert outcome.outcome in ("refused", "answered")
    assert words in outcome.said[-1]


@pytest.mark.parametrize(
    ("world", "text", "order"),
    [
        ("table", "put the red cub on the played", "put the red cube on the plate"),
        ("table", "Please the lemon on the plate.", "put the lemon on the plate"),
        ("table", "put the cubes on the plate. Accept the red or the blue one.", "put the green cube on the plate"),
        ("table", "place the lemon and the plate", "put the lemon on the plate"),
        ("table", "put the red cube in the lemon on the plate", "put the red cube and the lemon on the plate"),
        ("table", "put the other lemon on the plate", "put the lemon on the plate"),
        ("table", "how might you put the lemon on the plate", "put the lemon on the plate"),
        ("flat", "put a pair of mugs on the den table", "put 2 mugs on the table in the den"),
        ("flat", "put the pear on the left side of the sofa", "put the pear on the sofa"),
        ("flat", "bring me the mug next to the glove", "bring the mug from the sofa to you"),
        ("table", "put the lemon at the front of the plate", "put the lemon on the plate"),
        ("table", "put the lemon at the side of the plate", "put the lemon on the plate"),
        ("flat", "put the pear at the foot of the sofa", "put the pear on the sofa"),
        ("flat", "take the pear out of the pantry", "pick up the pear"),
        ("flat", "bring me the woolly glove", "bring the glove to you"),
        ("flat", "bring me the pear from the sofa", "bring the pear to you"),
    ],
)
def test_a_loose_match_is_read_back(talk, world, text, order):
    outcome = talk(world).say(text)
    assert (outcome.outcome, outcome.read_back, outcome.plan, outcome.said) == (
        "asked",
        True,
        [],
        [f"Shall I {order}?"],
    )


def test_names_come_from_the_world_even_with_grammar_in_them(talk):
    objects = {"Jack in the Box": {"kind": "cube", "at": [0.3, 0.2]}, "café_dish": {"kind": "plate", "at": [0.27, 0]}}
    talking = talk(build_scene({"robots": {"arms": {"kind": "yam_pair"}}, "objects": objects}))
    talking.say("put the jack in the box on the Cafe dish")
    assert talking.moved == {"Jack in the Box": "café_dish"}


@pytest.mark.parametrize("text", ["Stop!", "robot, halt", "please stop, that's the wrong one", "wait", "no no stop"])
def test_a_stop_is_recognised(text):
    assert is_stop(text)


def test_a_word_that_is_not_accounted_for_never_moves_anything_unasked(talk):
    words = ["put", "the", "red", "cube", "on", "the", "plate"]
    for index in range(len(words) + 1):
        for stranger in ("zorbly", "not", "never", "%"):
            text = " ".join([*words[:index], stranger, *words[index:]])
            assert talk().say(text).plan == [], text


def test_any_words_get_one_outcome_and_no_crash(talk):
    rng, talking = random.Random(0), talk()
    verbs = "|".join(VERBS.values()).split("|")
    nouns = ["the red cube", "the plate", "cubes", "it", "the lemon", "the left", "3", "0.5", "-", "é", ",", "a corner"]
    for _ in range(150):
        words = [rng.choice(rng.choice([nouns, nouns, sorted(FUNCTION_WORDS)])) for _ in range(rng.randrange(6))]
        text = " ".join([rng.choice([*verbs, "if", "what is", "is", "no", "call"]), *words])
        assert "inside me" not in " ".join(talking.say(text).said), text
    assert sum(event.kind == "outcome" for event in talking.events) == 150


@pytest.mark.parametrize("piece", ["put the cube on the plate and ", "if it is on ", "the cube except ", "no, ", "to "])
def test_a_long_sentence_has_few_readings(piece):
    assert len(parse("put " + piece * 20 + "it", Vocabulary())) <= 24


def test_everything_leaves_out_the_dishes_that_the_arms_cannot_lift(talk):
    chat = talk("table")
    assert chat.say("put everything except the red cube on the plate").outcome == "done"
    assert chat.moved == {GREEN: "plate", BLUE: "plate", "lemon": "plate"}


@pytest.mark.parametrize("text", ["clear the table", "take the cubes off the table"])
def test_clearing_the_arms_own_table_is_not_called_done(talk, text):
    outcome = talk("table").say(text)
    assert (outcome.outcome, outcome.plan) == ("refused", [])


def test_calling_the_lift_opens_its_door_and_names_nothing(talk):
    talking = talk("elevator")
    assert talking.say("call the lift").outcome == "done"
    assert talking.robots.world.objects["door_1"].state == "open"
    assert parse("call the lift and go to the third floor", Vocabulary())[0].type == "task"


@pytest.mark.parametrize(
    ("kinds", "text", "question"),
    [
        ({"nail_scissors": "nail scissors", "paper_scissors": "paper scissors"}, "pick up the scissors", "Which do"),
        ({"pen_1": "pen", "pen_2": "pen"}, "pick up the pen", "Shall I pick up the pen 1?"),
    ],
)
def test_which_is_asked_only_where_an_answer_could_tell_things_apart(talk, kinds, text, question):
    objects = {"desk": {"kind": "desk", "at": "den", "fixed": True}}
    objects |= {name: {"kind": kind, "at": "desk"} for name, kind in kinds.items()}
    world = build_scene(
        {"robots": {"helper": {"kind": "carrier", "at": "den"}}, "rooms": {"den": {}}, "objects": objects}
    )
    assert talk(world).say(text).said[0].startswith(question)


@pytest.mark.parametrize(
    ("world", "text"),
    [
        ("flat", "move right to the sofa"),
        ("light", "go left"),
        ("table", "put the red cube on the plate, no, the blue cube"),
        ("table", "leave the red cube on the table and put the cubes on the plate"),
        ("table", "put most cubes on the plate"),
        ("table", "line up the red cube and the blue cube on the plate"),
        ("table", "say hello and pick up the lemon"),
        ("table", "say done after you pick up the lemon"),
        ("flat", "walk the pear"),
        ("flat", "drive the glove"),
        ("flat", "walk me to the pantry"),
        ("flat", "bring the pear to me in the pantry"),
        ("flat", "go to the other side of the sofa"),
        ("flat", "go 1 m in front of the sofa"),
        ("flat", "don't enter the pantry and bring me the glove"),
        ("light", "climb down the box"),
        ("table", "put the lemon and the lemon on the plate"),
        ("table", "put the red cube on the plate, wait, put the lemon in the blue bowl"),
        ("table", "put the red cube on the plate, put the lemon in the blue bowl first"),
        ("table", "put the red cube on the plate and put the lemon in the blue bowl if the red bowl is empty"),
        ("table", "if the plate is empty, pick up the lemon, otherwise go home. Put the red cube on the plate."),
        ("table", "pick up a cube and put it on the plate three times"),
        ("table", "with the right arm, put the lemon in the blue bowl and put the red cube on the plate"),
        ("table", "put the red cube on the plate and the blue cube on it"),
        ("table", "put the red cube on the plate and the blue cube on top"),
        ("table", "move the red cube to the left"),
        ("table", "push the red cube into the green cube"),
    ],
)
def test_a_guess_at_the_meaning_moves_nothing_unasked(talk, world, text):
    outcome = talk(world).say(text)
    assert (outcome.outcome, outcome.plan) == ("asked", [])


def test_words_in_quotes_are_only_spoken(talk):
    assert talk().say('say "hello and pick up the lemon"').said == ["hello and pick up the lemon"]


def test_a_free_choice_does_not_undo_an_earlier_step(talk):
    talking = talk()
    talking.say("put the red cube on the plate, then put a cube in the red bowl")
    assert sorted(talking.moved.values()) == ["plate", "red_bowl"]


def test_no_distance_is_not_a_little(talk):
    talking = talk()
    talking.say("move the lemon 0 cm to the left")
    assert talking.moved == {}


@pytest.mark.parametrize(
    ("texts", "moved"),
    [
        (["put the red cube next to the red bowl", "no, on the plate"], {RED: "plate"}),
        (["put the red cube on the plate", "no, on the green cube"], {RED: GREEN}),
        (["put the red cube on the plate", "no, in front of the red bowl"], {RED: "floor"}),
    ],
)
def test_a_correction_with_a_preposition_changes_where_it_goes(talk, texts, moved):
    talking = talk()
    assert (talking.say(*texts).outcome, talking.moved) == ("done", moved)


@pytest.mark.parametrize(
    ("texts", "order"),
    [
        (
            ["put the red cube in the red bowl and the lemon in the blue bowl", "put them on the plate"],
            "put the red cube and the lemon on the plate",
        ),
        (
            ["put the red cube in the red bowl", "put the lemon in the blue bowl", "put them on the plate"],
            "put the lemon on the plate",
        ),
        (
            ["pick up the red cube", "pick up the lemon", "put them on the plate"],
            "put the red cube and the lemon on the plate",
        ),
        (
            ["pick up the red cube, then pick up the lemon, then put both on the plate"],
            "put the red cube and the lemon on the plate",
        ),
        (
            ["put the red cube on the plate", "put the blue cube on the plate", "put the rest in the red bowl"],
            "put the green cube in the red bowl",
        ),
    ],
)
def test_them_and_the_rest_look_past_the_last_step_and_are_read_back(talk, texts, order):
    outcome = talk().say(*texts)
    assert (outcome.outcome, outcome.plan) == ("asked", [])
    assert outcome.said[0].endswith(f"{order}?")


def test_one_gripper_can_be_named(talk):
    assert [(step.action, step.params) for step in talk("table").say("close your right gripper").plan] == [
        ("close_gripper", {"arm": "right"})
    ]


@pytest.mark.parametrize("text", ["get off the box", "climb down from the box", "climb down the box"])
def test_getting_off_a_thing_ends_on_the_floor(text, capsys):
    assert main(["plan", "--model", "none", "--json", "--yes", "--scene", "light", "climb onto the box", text]) == 0
    assert [robot["at"] for robot in json.loads(capsys.readouterr().out)["robots"].values()] == ["floor"]


@pytest.mark.parametrize("text", ["go up the box", "go to the top of the box"])
def test_going_up_a_thing_ends_on_it(talk, text):
    talking = talk("light")
    assert (talking.say(text).outcome, talking.robots.world.robots["dog"].at) == ("done", "box")


def test_a_place_that_is_named_as_a_thing_has_other_hearings_tried(talk):
    heard, meant = (f"put the {thing} and the red cube on the plate" for thing in ("plate", "lemon"))
    assert talk().say(heard, alternatives=(meant,)).said == ["Shall I put the lemon and the red cube on the plate?"]


def test_an_if_that_runs_past_a_full_stop_is_read_back_with_its_reach(talk):
    assert talk().say("If the plate is empty, pick up the lemon. Pick up the red cube.").said == [
        "Shall I check whether the plate is empty, and if so do 2 things, pick up the lemon and then pick up the red "
        "cube?"
    ]


@pytest.mark.parametrize(
    ("text", "left_out"),
    [
        ("Don't touch the red cube or move the blue cube", {RED, BLUE}),
        ("don't move the red cube, or touch the blue cube", {RED, BLUE}),
        ("never touch the red cube nor the blue cube", {RED, BLUE}),
        ("don't touch or move the red cube", {RED}),
        ("don't pick the red cube up", {RED}),
        ("don't touch the red cube because it is hot", {RED}),
        ("don't touch the red cube ever again", {RED}),
        ("don't touch the red cube if the plate is empty", {RED}),
    ],
)
def test_a_prohibition_is_remembered(talk, text, left_out):
    talking = talk()
    talking.say(text, "put the cubes on the plate")
    assert talking.moved.keys() == {RED, GREEN, BLUE} - left_out


def test_being_sent_to_a_forbidden_room_lifts_that_after_a_read_back(talk):
    talking = talk("home")
    assert talking.say("don't go to the kitchen", "bring me the apple").outcome == "refused"
    assert talking.say("go to the kitchen").said == ["Shall I go to the kitchen?"]
    talking.say("yes", "bring me the apple")
    assert talking.moved == {"apple": "user"}


def test_a_prohibition_is_never_reheard_as_an_order(talk):
    assert talk().say("don't pick up the zorb", alternatives=("go pick up the lemon",)).outcome == "refused"


def test_a_routine_is_read_back_when_it_is_taught_and_not_each_time(talk, tmp_path):
    talking = talk(home=tmp_path)
    lesson = "when I say tidy, if the plate is empty, put the lemon in the blue bowl. Put the red cube on the plate"
    assert "if so do 2 things" in talking.say(lesson).said[0]
    assert talking.say("tidy").outcome == "done"
