"""Audio to text, and text to speech."""
