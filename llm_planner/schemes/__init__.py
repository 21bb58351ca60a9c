"""Ways of asking a model what a command means. Whatever a scheme returns is grounded and checked like any request."""
