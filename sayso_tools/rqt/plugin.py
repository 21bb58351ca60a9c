"""The rqt plugin: puts the panel's widget in rqt's window."""

from typing import Any

from rqt_gui_py.plugin import Plugin

from sayso_tools.rqt.widget import PanelWidget


class SaysoPlugin(Plugin):
    def __init__(self, context: Any) -> None:
        super().__init__(context)
        self.setObjectName("SaysoPlugin")
        self._widget = PanelWidget(context.node)
        context.add_widget(self._widget)

    def shutdown_plugin(self) -> None:
        self._widget.shut_down()
