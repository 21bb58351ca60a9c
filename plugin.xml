<library path=".">
  <class name="Sayso" type="sayso_tools.rqt.plugin.SaysoPlugin" base_class_type="rqt_gui_py::Plugin">
    <description>Command the robots, follow the plan, and stop them.</description>
    <qtgui>
      <group>
        <label>Robot Tools</label>
        <icon type="theme">folder</icon>
        <statustip>Plugins for particular robots.</statustip>
      </group>
      <label>Sayso</label>
      <icon type="theme">audio-input-microphone</icon>
      <statustip>Command the robots, follow the plan, and stop them.</statustip>
    </qtgui>
  </class>
</library>
