"""Makes and judges tasks of fetching and carrying. It shares no templates or word lists with the phrasebook."""
