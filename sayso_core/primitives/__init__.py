"""The typed motions that drivers serve, and that skills are composed from."""
