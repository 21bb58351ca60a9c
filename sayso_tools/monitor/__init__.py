"""What to show of a running or recorded system. The terminal, the web console and the rqt panel all draw this."""
