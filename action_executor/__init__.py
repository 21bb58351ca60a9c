"""From a plan to action clients, with status feedback and retries."""
