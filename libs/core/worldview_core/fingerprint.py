"""Short digests that tell whether two runs used the same judge or the same questions."""

import hashlib
import json


def fingerprint(*parts: object) -> str:
    """Return a short digest of any values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]
