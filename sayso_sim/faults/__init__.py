"""Things that go wrong on purpose. Each is {"kind": ..., and its fields}, and strikes once.

They act on the physics or on what is observed, and tell the robot nothing. `tally["faults"]` counts those that struck.
"""
