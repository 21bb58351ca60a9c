"""Controllers and guards for YAM arms, simulated or real."""
