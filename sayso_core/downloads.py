"""Fetches pretrained models from Hugging Face, with progress. An interrupted download carries on next time."""

import sys
from pathlib import Path

from sayso_core.errors import SaysoError

LONGEST_WAIT_S = 86_400
"""Mirrors are often given a time-out of years, and the HTTP client overflows on one of more than 24 days."""


def download(repository: str, filename: str) -> Path:
    """One file of a model. Once it is in the cache, the network isn't used."""
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(repository, filename), str):
        return Path(cached)
    print(f"Downloading {repository}/{filename}", file=sys.stderr, flush=True)
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, LONGEST_WAIT_S)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, LONGEST_WAIT_S)
    try:
        return Path(hf_hub_download(repository, filename))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise SaysoError(
            f"Couldn't download {repository}/{filename} ({cause}); run `sayso setup` to carry on."
        ) from error
