"""Controllers and guards for the carrier, simulated or real."""
