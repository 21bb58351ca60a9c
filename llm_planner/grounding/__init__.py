"""Grounding: from descriptions to the world's own names, and from steps to goals."""
