"""What the planner does with each kind of request."""
