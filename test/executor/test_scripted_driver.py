"""The executor node against a driver that misbehaves, and that tracks no objects."""

import pytest
from rclpy.action import ActionServer, GoalResponse
from sayso.action import Wait
from sayso.msg import Verdict

from sayso_core.observation import Observation
from sayso_core.plan import Step
from sayso_core.scene import load_scene
from sayso_core.wire import to_json
from sayso_ros import topics
from sayso_tools.session import simulated

LOOK = [Step("find_object", {"object_name": "plate"})]


@pytest.fixture(scope="module")
def client():
    with simulated({"action_executor.patience": 2.0}, ["world", "action_executor"]) as (client, _):

        async def report_the_robot():
            publish, robots = topics.OBSERVATIONS.writer(client.node), tuple(load_scene("tabletop").robots.values())
            client.node.create_timer(0.2, lambda: publish(to_json(Observation(10.0, robots))))

        client.call(report_the_robot())
        yield client


def run_against(client, execute, accept=GoalResponse.ACCEPT):
    async def serve():
        return ActionServer(client.node, Wait, "arms/wait", execute, goal_callback=lambda _: accept)

    async def drop(server):
        server.destroy()

    server = client.call(serve())
    try:
        return client.run(LOOK)
    finally:
        client.call(drop(server))


def ending(how, **verdict):
    def execute(handle):
        getattr(handle, how)()
        return Wait.Result(verdict=Verdict(**verdict))

    return execute


def test_a_missing_server_is_named(client):
    status = client.run(LOOK)
    assert (status.state, status.step, status.cause) == ("failed", 1, "no driver offers arms/wait")


def test_success(client):
    assert run_against(client, ending("succeed", stamp=10.0)).state == "done"


def test_rejection(client):
    assert "rejected" in run_against(client, ending("succeed"), GoalResponse.REJECT).cause


def test_an_abort_without_a_cause_is_still_a_failure(client):
    assert "gave up" in run_against(client, ending("abort")).cause


def test_a_retry_is_made_once(client):
    calls = []

    def execute(handle):
        calls.append(handle.request.ticket.token)
        return ending("abort", cause="it slipped", retry=True)(handle)

    assert run_against(client, execute).cause == "it slipped"
    assert len(set(calls)) == len(calls) == 2


def test_a_goal_that_went_to_a_dead_server_is_tried_again_on_its_successor(client):
    servers, statuses = [], []

    def serve():
        servers.append(ActionServer(client.node, Wait, "arms/wait", ending("succeed", stamp=10.0)))

    async def list_a_dead_server():
        serve()
        client.node.remove_waitable(servers[0])
        topics.LEASE.subscribe(client.node, lambda lease: serve() if lease.tokens and len(servers) == 1 else None)

    async def drop():
        client.node.add_waitable(servers[0])
        for server in servers:
            server.destroy()

    client.call(list_a_dead_server())
    try:
        assert client.run(LOOK, statuses.append).state == "done"
    finally:
        client.call(drop())
    assert any("didn't answer; trying again" in status.cause for status in statuses)


def test_an_observation_from_before_the_motion_confirms_nothing(client):
    status = run_against(client, ending("succeed", stamp=11.0))
    assert (status.state, status.lost) == ("failed", True)
    assert "unconfirmed" in status.cause
