"""Action servers, controllers, guards and the bodies that they drive."""
