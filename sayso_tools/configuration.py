"""A lab's own configuration folder, checked whole before any node starts."""

import difflib
import pkgutil
from pathlib import Path

from sayso_core.errors import BadInput, unknown
from sayso_kinematics.resources import read_config

PARAMETERS_FILE = "sayso.yaml"
SCHEMAS = {
    "carrier": "sayso_kinematics.carrier:Carrier",
    "guided": "llm_planner.guided.settings:GuidedConfig",
    "hardware": "sayso_drivers.hardware.settings:HardwareSettings",
    "kinds": "sayso_core.kinds:Catalogue",
    "language": "llm_planner.config:LanguageConfig",
    "machinery": "sayso_sim.mechanisms:MachinerySettings",
    "perception": "sayso_perception.settings:Settings",
    "quadruped": "sayso_drivers.quadruped.settings:Settings",
    "quadruped_body": "sayso_kinematics.quadruped:QuadrupedBody",
    "tracker": "sayso_ros.tracking:TrackerSettings",
    "voice": "sayso_voice.settings:VoiceSettings",
    "yam": "sayso_kinematics.yam.rig:Rig",
}
"""Each file in config/, and what reads it. Only those that the lab has are imported."""
MISSPELT = 0.85
"""How alike two names must be for one to be taken for a slip. The folder may hold other files, such as scenes."""


def check_folder(folder: Path) -> None:
    """Raises BadInput for a mistake in a file, and for a file that a slip in its name would leave unread."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is no folder, so it can't hold the configuration")
    present = [name for name in SCHEMAS if (folder / f"{name}.yaml").exists()]
    absent = [name for name in (*SCHEMAS, Path(PARAMETERS_FILE).stem) if not (folder / f"{name}.yaml").exists()]
    for path in sorted(folder.glob("*.[yY]*[mM][lL]*")):
        stem = path.name.partition(".")[0].lower()
        if path.suffix.lower() in (".yaml", ".yml", ".txt") and difflib.get_close_matches(stem, absent, 1, MISSPELT):
            raise BadInput(f"{folder}: {unknown('configuration file', path.name, (f'{n}.yaml' for n in absent))}")
    for name in present:
        read_config(name, pkgutil.resolve_name(SCHEMAS[name]), folder)
