"""Real robots behind the drivers' Protocols, and the node that serves them."""
