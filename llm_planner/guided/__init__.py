"""The camera-guided loop: a vision model steers the arms one move at a time, for tasks that have no skill yet."""
