"""The phrasebook: a small compositional grammar that accounts for every word of a sentence, or declines."""
