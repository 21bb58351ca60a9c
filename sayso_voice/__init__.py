"""Audio to text, and text to speech."""

import sayso_core.privacy  # noqa: F401
