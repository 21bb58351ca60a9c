"""From goals to steps. Each kind of robot brings a module named after the kind."""
