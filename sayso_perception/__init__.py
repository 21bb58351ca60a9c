"""Observations, and the one world that they are joined into."""

import sayso_core.privacy  # noqa: F401
