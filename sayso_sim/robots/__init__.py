"""One module for each kind of robot, named after the kind."""
