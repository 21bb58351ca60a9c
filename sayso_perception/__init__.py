"""Observations, and the one world that they are joined into."""
