"""Language models: the client for any OpenAI-compatible endpoint, and the embedded model."""
