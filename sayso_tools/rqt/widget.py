"""The rqt panel's widget.

It spins a node of its own from Qt's timer: rqt's shared, multi-threaded executor falls seconds behind a running plan.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress

from python_qt_binding.QtCore import Qt, QTimer
from python_qt_binding.QtGui import QColor
from python_qt_binding.QtWidgets import (
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QPushButton,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.node import Node

from sayso_tools.monitor.lines import COLORS, Tone
from sayso_tools.monitor.link import Link
from sayso_tools.monitor.panel import StepRow

REFRESH_MS = 100
MAX_MESSAGES_A_REFRESH = 100
STOP_STYLE = f"background: {COLORS['bad']}; color: white; font-size: 24pt; font-weight: bold; min-height: 64px"

Row = tuple[Tone, tuple[str, ...]]


class PanelWidget(QWidget):
    def __init__(self, host: Node) -> None:
        """It joins the context and the namespace of `host`."""
        super().__init__()
        self.setObjectName("SaysoPanel")
        self.setWindowTitle("Sayso")
        name = f"sayso_panel_{time.time_ns() % 1_000_000_000}"
        self._node = Node(name, context=host.context, namespace=host.get_namespace())
        self._executor = SingleThreadedExecutor(context=host.context)
        self._executor.add_node(self._node)
        self._link = Link(self._node)

        self.stop = _button("STOP", self._link.stop)
        self.stop.setStyleSheet(STOP_STYLE)
        self.health = _Table(["Health", ""])
        self.verdict, self.question = _plain_label(), _plain_label()
        self.steps = _Table(["", "State", "Progress", "Step"])
        self.lines = _Table(["Time", "", "Conversation"])
        self.yes, self.no = _button("Yes", lambda: self._link.say("yes")), _button("No", lambda: self._link.say("no"))
        self.command = QLineEdit()
        self.command.setPlaceholderText("Tell the robots what to do")
        self.command.returnPressed.connect(self._send)
        self._lay_out()

        self._timer = QTimer(self)
        self._timer.timeout.connect(self.refresh)
        self._timer.start(REFRESH_MS)
        self.refresh()

    def refresh(self) -> None:
        if not self._node.context.ok():  # A signal ends rqt's ROS before its windows.
            return
        with suppress(TimeoutException):
            for _ in range(MAX_MESSAGES_A_REFRESH):
                handler, _, _ = self._executor.wait_for_ready_callbacks(timeout_sec=0)
                handler()
        panel = self._link.panel
        rows = [row for plan in panel.plans for row in plan.rows.values()]
        current = next((index for index, row in enumerate(rows) if row.state != "done"), -1)
        self.health.fill([(each.tone, (each.name, each.text)) for each in self._link.health()], 0)
        self.verdict.setText(f"Plan: {panel.plans[-1].verdict if panel.plans else 'none'}")
        self.steps.fill([_step(row) for row in rows], current)
        self.lines.fill([(line.tone, (_clock(when), line.label, line.text)) for when, line in panel.lines], -1)
        self.question.setText(panel.question)
        for button in (self.yes, self.no):
            button.setEnabled(bool(panel.question))

    def shut_down(self) -> None:
        self._timer.stop()
        self._executor.shutdown()
        self._node.destroy_node()

    def _send(self) -> None:
        if text := self.command.text().strip():
            self._link.say(text)
        self.command.clear()

    def _lay_out(self) -> None:
        asking, typing, column = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        for widget, stretch in ((self.question, 1), (self.yes, 0), (self.no, 0)):
            asking.addWidget(widget, stretch)
        typing.addWidget(self.command, 1)
        typing.addWidget(_button("Send", self._send))
        for widget, stretch in ((self.stop, 0), (self.health, 1), (self.verdict, 0), (self.steps, 3), (self.lines, 3)):
            column.addWidget(widget, stretch)
        column.addLayout(asking)
        column.addLayout(typing)


class _Table(QTableWidget):
    """Rows of plain text, of which the last column wraps."""

    def __init__(self, headings: Sequence[str]) -> None:
        super().__init__(0, len(headings))
        self.rows: list[Row] = []
        self.setHorizontalHeaderLabels(headings)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setShowGrid(False)
        self.setStyleSheet("QTableWidget { background: white }")  # The tones' colours need it under a dark theme too.
        self.verticalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().sectionResized.connect(self.resizeRowsToContents)

    def fill(self, rows: list[Row], in_view: int) -> None:
        if rows == self.rows:
            return
        self.rows = rows
        self.setRowCount(len(rows))
        for row, (tone, cells) in enumerate(rows):
            for column, text in enumerate(cells):
                item = QTableWidgetItem(text)
                item.setForeground(QColor(COLORS[tone]))
                self.setItem(row, column, item)
        for column in range(self.columnCount() - 1):
            self.resizeColumnToContents(column)
        self.resizeRowsToContents()
        if rows:
            self.scrollToItem(self.item(in_view % len(rows), 0))


def _step(row: StepRow) -> Row:
    progress = "" if row.state == "waiting" else f"{row.progress:.0%}"
    return row.tone, (str(row.number), row.state, progress, f"{row.text}\n{row.note}".strip())


def _clock(when: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(when))


def _button(text: str, action: Callable[[], None]) -> QPushButton:
    button = QPushButton(text)
    button.clicked.connect(lambda: action())
    return button


def _plain_label() -> QLabel:
    """By default a label takes anything that looks like HTML for HTML."""
    label = QLabel()
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(True)
    return label
