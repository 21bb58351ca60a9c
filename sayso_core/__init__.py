"""The world, scene files, skills, plans and the checker."""
