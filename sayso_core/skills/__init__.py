"""The built-in skills. Every module here is loaded when a skill is first looked up."""
