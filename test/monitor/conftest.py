import struct

import pytest

from sayso_core.wire import to_json
from sayso_tools.records.writing import RecordWriter

START_S = 1_800_000_000


@pytest.fixture(scope="session")
def cdr():
    def string_message(text):
        content = text.encode() + b"\0"
        return b"\0\1\0\0" + struct.pack("<I", len(content)) + content

    return string_message


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("SAYSO_HOME", str(tmp_path))
    return tmp_path


@pytest.fixture(scope="session")
def recorded(cdr):
    """Writes (topic, dataclass or text) pairs to a record, a tenth of a second apart, and leaves it open."""

    def record(path, messages):
        writer = RecordWriter(path, {"scene": "test", "started": str(START_S)})
        for topic in dict(messages):
            writer.add_topic(f"/{topic}", "std_msgs/msg/String", "string data\n")
        for index, (topic, value) in enumerate(messages):
            text = value if isinstance(value, str) else to_json(value)
            writer.write(f"/{topic}", cdr(text), int((START_S + index / 10) * 1e9))
            writer.flush()
        return writer

    return record
