"""Keeps keys out of run records, even where an error message or a prompt quotes one."""

import re
from collections.abc import Mapping

SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD)S?($|_)", re.IGNORECASE)
MIN_SECRET_LENGTH = 8
"""Shorter values, such as the "none" that local servers take, are no secret, and would blot out ordinary words."""
_KEY_SHAPES = (
    re.compile(rb"(sk-)((?<![A-Za-z0-9_]sk-)[\w-]{16,})"),
    re.compile(rb"(Bearer )([\w.~+/=-]{16,})"),
    re.compile(rb'(://)([^\x00-\x20/@"\\]+)(?=@)'),
    re.compile(rb"(key=)((?<=[?&_-]key=)[\w.~%-]+)"),
)


class Redactor:
    """Writes stars over the environment's secrets, and whatever looks like one. Lengths stay, so CDR is valid."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        values = {value.strip() for name, value in environment.items() if SECRET_NAME.search(name)}
        encoded = (value.encode(errors="replace") for value in values if len(value) >= MIN_SECRET_LENGTH)
        self._secrets = sorted(encoded, key=len, reverse=True)

    def __call__(self, content: bytes) -> bytes:
        for secret in self._secrets:
            content = content.replace(secret, b"*" * len(secret))
        for shape in _KEY_SHAPES:
            content = shape.sub(lambda found: found[1] + b"*" * len(found[2]), content)
        return content
