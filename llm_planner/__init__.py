"""From text to a checked plan: interpreting, dialogue, solving and replanning."""
