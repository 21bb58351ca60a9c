"""Who is being spoken to, with scripted recognition."""

import numpy as np
import pytest

from sayso_voice.attention import Attention, Kind, Leave
from sayso_voice.audio import RATE_HZ
from sayso_voice.gate import Phrase
from sayso_voice.settings import voice_settings
from sayso_voice.transcript import Transcript


class Conversation:
    """Each phrase is a tone with a height of its own, from which its words are looked up."""

    def __init__(self):
        self.heard, self.script, self.now_s, self.recognitions = [], {}, 0.0, 0
        self.attention = Attention(voice_settings(), self, self.heard.append)

    def speech(self, audio, names=()):
        self.recognitions += 1
        text = " ".join(self.script[value] for value in dict.fromkeys(audio[:: RATE_HZ // 2].tolist()))
        return Transcript(text.replace("~", ""), sure="~" not in text)

    def say(self, text, leave=Leave.WITH_WAKE_WORD, seconds=2, loudness=0.1, pitch_hz=120, end=True):
        tone = np.cos(2 * np.pi * pitch_hz * np.arange(seconds * RATE_HZ) / RATE_HZ)
        audio = ((loudness + len(self.script) * 1e-5) * tone).astype(np.float32)
        self.script[audio[0].item()] = text
        self.attention.phrase(Phrase(audio, self.now_s, self.now_s + seconds), leave)
        self.now_s += seconds + (1.0 if end else 0.5)
        if end:
            self.attention.end()

    def ask(self):
        self.attention.answers.asked_s = self.now_s

    @property
    def kinds(self):
        return [kind for kind, _ in self.acted_on]

    @property
    def acted_on(self):
        return [(heard.kind, heard.text) for heard in self.heard if heard.kind is not Kind.DRAFT]


@pytest.fixture
def talk():
    return Conversation()


def test_a_command_is_drafted_at_each_pause_and_sent_whole_with_no_more_work(talk):
    talk.say("Sayso, move the cubes", end=False)
    talk.say("except the red one.")
    assert [(heard.kind, heard.text) for heard in talk.heard] == [
        (Kind.DRAFT, "move the cubes"),
        (Kind.DRAFT, "move the cubes except the red one."),
        (Kind.COMMAND, "move the cubes except the red one."),
    ]
    assert talk.recognitions == 2


def test_talk_is_ignored_until_the_wake_word(talk):
    talk.say("Put the cube on the plate.", end=False)
    assert talk.heard == []
    talk.say("Sayso, go home.")
    assert talk.acted_on == [(Kind.COMMAND, "go home.")]


def test_the_wake_word_alone_admits_one_command_for_a_while(talk):
    talk.say("Sayso.", seconds=1)
    talk.say("Go home.")
    talk.say("Open the gripper.")
    talk.say("Sayso.", seconds=1)
    talk.now_s += 60
    talk.say("Close the gripper.")
    assert talk.acted_on == [(Kind.COMMAND, "Go home.")]


def test_a_doubtful_command_is_unsure(talk):
    talk.say("Sayso, fetch the ~pear.")
    assert talk.acted_on == [(Kind.UNSURE, "fetch the pear.")]


def test_each_question_takes_one_reply_without_the_wake_word(talk):
    talk.say("Sayso, move it.")
    talk.ask()
    talk.say("The red one.", Leave.ANSWER, pitch_hz=140)
    talk.ask()
    talk.say("Did you lock up?", Leave.ANSWER)
    talk.say("Yes.", Leave.ANSWER)
    assert talk.kinds == [Kind.COMMAND, Kind.ANSWER, Kind.ANSWER, Kind.DOUBTED_ANSWER]


@pytest.mark.parametrize(
    ("text", "voice"),
    [("Yes.", {"loudness": 0.01}), ("Yes.", {"loudness": 0.9}), ("Yes.", {"pitch_hz": 180}), ("~Yes.", {})],
)
def test_a_reply_that_is_unclear_or_in_another_voice_needs_the_wake_word(talk, text, voice):
    talk.say("Sayso, move it.")
    talk.ask()
    talk.say(text, Leave.ANSWER, **voice)
    talk.say("Sayso, yes.", Leave.ANSWER, **voice)
    assert talk.acted_on[1:] == [(Kind.DOUBTED_ANSWER, ""), (Kind.COMMAND, "yes.")]


@pytest.mark.parametrize("seconds", [1, 3])
@pytest.mark.parametrize(("quiet_s", "kind"), [(0, Kind.DOUBTED_ANSWER), (60, Kind.ANSWER)])
def test_a_yes_confirms_nothing_while_people_are_talking(talk, seconds, quiet_s, kind):
    talk.say("Coffee?", seconds=seconds)
    talk.now_s += quiet_s
    talk.say("Sayso, move it.")
    talk.ask()
    talk.say("Yes.", Leave.ANSWER)
    assert talk.kinds == [Kind.COMMAND, kind]


def test_a_long_sentence_is_talk_even_straight_after_a_question(talk):
    talk.ask()
    talk.say("Yes, and then we all went to the beach for the day.", Leave.ANSWER)
    talk.say("Yes.", Leave.ANSWER)
    assert talk.kinds == [Kind.DOUBTED_ANSWER]


@pytest.mark.parametrize("leave", list(Leave))
def test_a_stop_needs_no_leave_and_no_full_pause(talk, leave):
    talk.say("Halt!", leave, seconds=1, end=False)
    assert talk.acted_on == [(Kind.STOP, "")]
    talk.attention.end()
    assert talk.acted_on == [(Kind.STOP, "")]


def test_a_stop_voids_the_command_being_spoken(talk):
    talk.say("Sayso, go home.", end=False)
    talk.attention.stopped_s = talk.now_s
    talk.attention.end()
    talk.now_s += 1
    talk.say("Sayso, continue.")
    assert talk.acted_on == [(Kind.COMMAND, "continue.")]


def test_a_stop_that_was_already_spotted_is_not_raised_again(talk):
    talk.attention.stopped_s = 0.5
    talk.say("Stop!", seconds=1)
    assert talk.heard == []


def test_the_rest_of_a_sentence_whose_start_was_lost_is_not_obeyed(talk):
    talk.say("Don't", Leave.STOP_ONLY, end=False)
    talk.say("drop the glass.", Leave.COMMAND)
    assert talk.heard == []


def test_speech_past_the_limit_is_refused_whole(talk):
    talk.say("Sayso, go", seconds=70, end=False)
    talk.say("and go", seconds=70, end=False)
    talk.say("home.")
    assert talk.acted_on == [(Kind.TOO_LONG, "")]
