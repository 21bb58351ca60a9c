"""The word "stop" reaches the robots from every place that takes typing, with no planner running."""

import os
import sys

import pytest

from sayso_ros import topics
from sayso_ros.loop import until
from sayso_tools.client import Client
from sayso_tools.monitor.link import Link, is_the_word_stop
from sayso_tools.monitor.prompt import Prompt
from sayso_tools.network import joined

PATIENCE_S = 30


@pytest.fixture
def client():
    with joined("private"), Client() as client:
        yield client


@pytest.fixture
def counts(client):
    heard = []
    client.follow(topics.STOP_COUNT, heard.append)
    return heard


def test_in_the_console_or_rqt(client, counts):
    async def type_in():
        link = Link(client.node)
        link.say("Stop!")
        return [line.label for _, line in link.panel.lines]

    assert client.call(type_in()) == ["Stop"]
    assert client.call(until(lambda: counts, PATIENCE_S))


def test_in_the_terminal(client, counts, monkeypatch):
    reading, writing = os.pipe()
    os.write(writing, b"stop\n")
    os.close(writing)
    with os.fdopen(reading) as keyboard:
        monkeypatch.setattr(sys, "stdin", keyboard)
        Prompt(client).read(PATIENCE_S)
    assert client.call(until(lambda: counts, PATIENCE_S))


@pytest.mark.parametrize("text", ["don't stop", "go to the bus stop", "stop at the door"])
def test_other_sentences_are_left_to_the_planner(text):
    assert not is_the_word_stop(text)
