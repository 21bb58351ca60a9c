"""The web console. Its page is in resource/console."""
