"""From text to a checked plan: interpreting, dialogue, solving and replanning."""

import sayso_core.privacy  # noqa: F401
