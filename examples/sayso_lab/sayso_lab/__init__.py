"""A lab's own skills and robot, added to Sayso from outside."""
