"""Made-up secrets, put together at run time so that no scanner takes them for real ones."""

import random
import string

HEX = "0123456789abcdef"


def noise(length, alphabet=string.ascii_letters + string.digits, seed=0):
    return "".join(random.Random(f"{length} {seed}").choices(alphabet, k=length))


TOKEN = "ghp_" + noise(36)
KEY_LINES = [*(f"{noise(30, seed=at)}+/{noise(32, seed=at)}" for at in range(1, 5)), "Qk9Q=="]


def private_key():
    return "\n".join(["-----BEGIN RSA PRIVATE" + " KEY-----", *KEY_LINES, "-----END RSA PRIVATE" + " KEY-----", ""])
