"""MuJoCo bodies behind the drivers' Protocols, and the scenes round them."""
