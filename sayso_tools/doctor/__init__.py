"""The checks behind `sayso doctor`. None of them moves a robot, or connects to one that moves on connecting."""
