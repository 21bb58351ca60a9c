import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_core.errors import PlanError
from sayso_core.plan import MAX_STEPS, Step, dump_plan, parse_plan, prerequisites
from sayso_tools.cli import main

PLAN = '[{"action": "pick_up_object", "params": {"object_name": "café"}},\n {"action": "go_home"}]'
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["action", "params", "id", "after", "robot", "x"]), inner, max_size=4)
    ),
    max_leaves=12,
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plan_saved_on_windows_reads_like_a_clean_one(encoding):
    steps = parse_plan(PLAN.replace("\n", "\r\n").encode(encoding))
    assert steps == [Step("pick_up_object", {"object_name": "café"}), Step("go_home")]


@pytest.mark.parametrize(
    ("text", "step", "cause"),
    [
        ("[{", None, "not valid JSON"),
        ('{"action": "go_home"}', None, "JSON array"),
        ('[{"action": "a", "params": {"x": NaN}}]', 1, "params.x: NaN is not a number"),
        ('[{"action": "a"}, {"action": "a", "params": {"x": [-1e999]}}]', 2, "params.x: -Infinity is not"),
        ('[{"action": "a", "params": {"x": ' + "[" * 30 + "]" * 30 + "}}]", 1, "nested deeper than the limit"),
        ('[{"action": "a", "action": "b"}]', 1, "given twice"),
        ("[" * 100_000, None, "not valid JSON"),
        (json.dumps([{"action": "a"}] * (MAX_STEPS + 1)), None, f"limit is {MAX_STEPS}"),
        ('[{"action": "a"}, 3]', 2, "a step is an object"),
        ('[{"params": {}}]', 1, "action: this is required"),
        ('[{"action": "a", "parms": {}}]', 1, "no key 'parms' (choose from params"),
        ('[{"action": "a", "params": []}]', 1, "params: input should be"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_malformed_plan_names_the_step_and_the_cause(text, step, cause):
    with pytest.raises(PlanError) as raised:
        parse_plan(text)
    assert raised.value.step == step
    assert cause in raised.value.cause


def test_steps_wait_for_the_one_before_unless_told_otherwise():
    steps = [Step("a", id="x"), Step("b", id=2, after=()), Step("c"), Step("d", after=("x", "2"))]
    assert prerequisites(steps) == [set(), set(), {1}, {0, 1}]


@pytest.mark.parametrize(
    "steps",
    [[Step("a", id=1, after=(1,))], [Step("a", after=(2,)), Step("b", id=2)], [Step("a", id=1), Step("b", id="1")]],
)
def test_circles_and_reused_ids_are_refused(steps):
    with pytest.raises(PlanError):
        prerequisites(steps)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(JSON, max_size=3))
def test_any_json_is_refused_or_survives_a_round_trip(items):
    try:
        steps = parse_plan(json.dumps(items))
    except PlanError as error:
        assert error.cause
    else:
        assert parse_plan(dump_plan(steps)) == steps


@pytest.mark.parametrize(
    ("steps", "status"),
    [
        ([{"action": "go_home"}], 0),
        ([{"action": "pick_up_object", "params": {"object_name": "anvil"}}], 1),
        ([{"action": "pick_up_object", "params": {"object": "red_cube"}}], 2),
        ([{"action": "move_to_point", "params": {"target": [0.3, "inf", 0.1]}}], 2),
        ([{"action": "go_home", "after": ["x"]}], 2),
    ],
)
def test_a_plan_that_no_scene_would_take_is_a_bad_file(tmp_path, capsys, steps, status):
    (tmp_path / "plan.json").write_text(json.dumps(steps))
    assert main(["check", str(tmp_path / "plan.json")]) == status
    assert ("step 1" in "".join(capsys.readouterr())) == bool(status)
