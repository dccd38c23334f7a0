"""Made-up secrets, put together here so that no scanner takes this repository for a leak."""

import hashlib
from base64 import b64encode


def noise(length, seed="a"):
    return b64encode(hashlib.shake_128(seed.encode()).digest(2 * length), b"Zq").decode()[:length]


TOKEN = "gh" + "p_" + noise(36)
HEADER = "-----BEGIN OPENSSH " + "PRIVATE KEY-----"
KEY = f"{HEADER}\n{noise(70, 'key')}\n"
