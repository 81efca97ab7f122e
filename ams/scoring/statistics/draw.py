"""The sample and its blind ids. Both follow from the key's secret salt, the beacon and the registration."""

import hmac
from collections.abc import Iterable
from hashlib import sha256


def draw(items: Iterable[str], *, salt: bytes, randomness: bytes, rule: str, size: int | None) -> dict[str, str]:
    """Item -> blind id, in the order drawn. The order and the ids come from different bytes of one HMAC."""
    context = sha256(randomness).digest() + bytes.fromhex(rule)
    ranked = sorted((hmac.digest(salt, context + item.encode(), "sha256"), item) for item in items)
    return {item: "item-" + tag[-8:].hex() for tag, item in ranked[:size]}


def draw_hash(blind_ids: Iterable[str]) -> str:
    return sha256("".join(f"{blind}\n" for blind in blind_ids).encode()).hexdigest()
