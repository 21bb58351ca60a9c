"""The suites of sayso bench."""
