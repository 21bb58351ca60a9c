"""Turns names into moves for a carrier: where it may drive, where it stands, and how it works from there."""
