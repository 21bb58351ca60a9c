"""The web console in Chromium, the rqt widget, the terminal and the recorder, all on one running system."""

import importlib
import json
import os
import shutil
import subprocess
import sys
import time

import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory

from sayso_core.plan import Step
from sayso_core.scene import build_scene
from sayso_ros import topics
from sayso_tools.monitor.prompt import Prompt
from sayso_tools.records.reading import find_run, read
from sayso_tools.session import SILENT, simulated

PATIENCE_S = 120
MARKUP = "<img src=x>"
KEY = "not-a-real-key-0123"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


def wait(condition, meanwhile=lambda: None):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline
        meanwhile()
        time.sleep(0.05)


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SAYSO_HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("SOME_API_KEY", KEY)
        settings = {"model": "none", "speed": 0.2, "console_port": 0}
        with simulated(settings, [*SILENT, "recorder", "console"]) as (client, launcher):
            yield client, launcher


@pytest.fixture
def client(system):
    """In slow motion, so that a motion is still going when it is stopped."""
    objects = {
        "red_cube": {"kind": "cube", "color": "red", "at": [0.3, 0.3]},
        "blue_cube": {"kind": "cube", "color": "blue", "at": [0.3, -0.3]},
        MARKUP: {"kind": "plate", "at": [0.25, 0.1]},
    }
    system[0].load(build_scene({"robots": {"arms": {"kind": "yam_pair"}}, "objects": objects}))
    return system[0]


@pytest.fixture(scope="module")
def page():
    playwright = pytest.importorskip("playwright.sync_api")
    if not CHROMIUM:
        pytest.skip("Chromium isn't installed")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=CHROMIUM, args=["--enable-unsafe-swiftshader"])
        page = browser.new_page(viewport={"width": 900, "height": 600})
        page.set_default_timeout(PATIENCE_S * 1000)
        page.troubles = []
        page.on("pageerror", lambda error: page.troubles.append(error))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or page.troubles.append(sent.url))
        yield page
        browser.close()


@pytest.fixture
def widget(client, monkeypatch):
    """python_qt_binding, which comes with rqt, only gives PyQt's modules another name."""
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    for name in ("QtCore", "QtGui", "QtWidgets"):
        module = pytest.importorskip(f"PyQt5.{name}", exc_type=ImportError)
        monkeypatch.setitem(sys.modules, f"python_qt_binding.{name}", module)
    application = module.QApplication([])
    widget = importlib.import_module("sayso_tools.rqt.widget").PanelWidget(client.node)
    widget.show()
    yield widget
    widget.shut_down()
    widget.close()
    application.quit()


def test_a_command_in_the_browser_is_watched_and_stopped(client, page):
    addresses, advice = [], []
    client.follow(topics.CONSOLE, addresses.append)
    client.follow(topics.OPERATOR, advice.append)
    wait(lambda: addresses)
    page.goto(addresses[0])
    page.wait_for_selector(f".label:text-is('{MARKUP}')", state="attached")

    page.fill("#command", "put the red cube on the plate")
    page.press("#command", "Enter")
    page.wait_for_function("() => document.querySelector('#steps progress')", polling=50)
    page.keyboard.press("Escape")
    page.wait_for_selector("#plan-state:has-text('stopped')")
    assert client.truth().world.objects["red_cube"].at != MARKUP

    page.fill("#operator", MARKUP)
    page.press("#operator", "Enter")
    page.wait_for_selector(f"#lines span:text-is('{MARKUP}')")
    wait(lambda: advice == [MARKUP])
    assert page.locator("img").count() == 0
    assert page.troubles == []


def test_the_rqt_panel_commands_asks_and_stops(client, widget):
    def shown(table):
        return [cell for _, cells in table.rows for cell in cells]

    def type_in(text):
        widget.command.setText(text)
        widget.command.returnPressed.emit()

    wait(
        lambda: shown(widget.health) == ["arms", "OK"] and widget._link._text.get_subscription_count() > 1,
        widget.refresh,
    )
    type_in("put the cube on the plate")
    wait(lambda: widget.yes.isEnabled(), widget.refresh)
    assert "red cube" in widget.question.text()
    type_in("the blue one")
    wait(lambda: any("running" in cells and "blue_cube" in cells[-1] for _, cells in widget.steps.rows), widget.refresh)
    widget.stop.click()
    wait(lambda: widget.verdict.text().startswith("Plan: stopped"), widget.refresh)
    wait(lambda: "the blue one" in shown(widget.lines), widget.refresh)
    assert client.truth().world.objects["blue_cube"].at != MARKUP


def test_a_typed_line_is_answered_in_the_terminal(client, monkeypatch, capsys):
    reading, writing = os.pipe()
    os.write(writing, b"\n where is the blue cube")
    os.close(writing)
    with os.fdopen(reading) as keyboard:
        monkeypatch.setattr(sys, "stdin", keyboard)
        prompt, printed = Prompt(client), []
        wait(
            lambda: "Sayso: The blue cube is" in "".join(printed) and "Console: http" in "".join(printed),
            lambda: (prompt.read(0), printed.append(capsys.readouterr().out)),
        )


def test_a_killed_recorder_leaves_the_run_and_no_key_and_stops_nothing(system, client):
    assert client.say(f"juggle {KEY}").outcome == "refused"
    assert client.run([Step("say_phrase", {"phrase": "before"})]).state == "done"
    wait(lambda: "before" in [message.value for message in read(find_run(None)).messages])
    system[1].processes["recorder"].kill()
    system[1].processes["recorder"].wait()
    assert client.run([Step("say_phrase", {"phrase": "after"})]).state == "done"

    with find_run(None).open("rb") as file:
        found = list(make_reader(file, decoder_factories=[DecoderFactory()]).iter_decoded_messages())
    assert {"/world", "/robot_action_sequence", "/robot_action_status", "/robot_speech"} <= {f[1].topic for f in found}
    events = [json.loads(f[3].data) for f in found if f[1].topic == "/planner/events"]
    assert "juggle " + "*" * len(KEY) in [event["text"] for event in events]
    assert KEY not in str([f[3] for f in found])


def test_a_replay_in_the_browser_can_be_scrubbed_and_has_no_controls(client, page):
    assert client.say("where is the red cube").outcome == "answered"
    with subprocess.Popen(
        [sys.executable, "-m", "sayso_tools.cli", "replay"], stdout=subprocess.PIPE, text=True
    ) as replay:
        try:
            page.goto(next(line for line in replay.stdout if line.startswith("Console:")).split()[1])
            page.wait_for_selector("#lines li", state="attached")
            assert not page.is_visible("#stop")
            assert not page.is_visible("#command")
            page.fill("#seek", "0")
            page.wait_for_selector("#lines li", state="detached")
            page.click("#play")
            page.wait_for_selector("#play:text-is('Pause'), #lines li")
        finally:
            replay.terminate()
    page.wait_for_selector("#offline")
    assert page.troubles == []
