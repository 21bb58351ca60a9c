"""Where a quadruped can walk, climb, push and touch in a world. Its skills and its solver both ask here."""
