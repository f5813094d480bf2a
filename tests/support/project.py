"""A small project, written as one string: each file follows a line `--- path`."""

import json
import os
import re
import subprocess
import sys
import textwrap
import time
from pathlib import Path

from ctxls.code.service.callers import find_calls
from ctxls.workspace import Workspace
from tests.support.vocabulary import VOCABULARY

REPOSITORY = Path(__file__).parents[2]
SHARED = REPOSITORY.parent / "shared"
CTXLS = [sys.executable, "-m", "ctxls"]
PATIENCE = 30

SHOP = '''
    --- README.md
    # shop

    Carts and checkout for a small store.
    --- shop/__init__.py
    from shop.cart import Cart
    --- shop/cart.py
    """A customer's cart."""

    from shop.tax import add_tax


    class Cart:
        """What a customer is about to buy."""

        def __init__(self, region):
            self.region = region
            self.prices = []

        def subtotal(self):
            return sum(self.prices)

        def total(self):
            """What the customer pays."""
            amount = self.subtotal()
            return add_tax(amount, self.region)
    --- shop/tax.py
    RATES = {"DE": 0.19, "JP": 0.10}


    def add_tax(amount, region):
        def rate():
            return RATES.get(region, 0)

        return round(amount * (1 + rate()))
    --- shop/checkout.py
    from shop import Cart


    def charge_customer(cart: Cart, gateway):
        return gateway.charge(cart.total())


    def report(anything):
        return anything.total()
    --- tests/test_cart.py
    from shop.cart import Cart


    def test_total_includes_tax():
        assert Cart("JP").total() == 0
'''


def scratch_environment(home):
    """Return an environment in which nothing of the user's is read or written, and nothing is downloaded."""
    kept = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT", "TMPDIR") if name in os.environ}
    return kept | {
        "HOME": str(home),
        "CTXLS_OFFLINE": "1",
        "TIKTOKEN_CACHE_DIR": str(VOCABULARY),
        "GIT_CONFIG_NOSYSTEM": "1",
        "LANG": "C.UTF-8",
    }


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return result


class Project:
    def __init__(self, root):
        self.root = root
        self._opened = []
        root.mkdir(parents=True, exist_ok=True)

    def add(self, files):
        _, *pieces = re.split(r"^--- (.+)\n", textwrap.dedent(files), flags=re.MULTILINE)
        for path, text in zip(pieces[::2], pieces[1::2], strict=True):
            self.write(path, text)
        return self

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, path):
        return (self.root / path).read_text()

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def line(self, path, text):
        """Return the number of the first line that holds `text`."""
        return next(at for at, line in enumerate(self.read(path).split("\n"), 1) if text in line)

    def uri(self, path=""):
        return (self.root / path).as_uri()

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "protocol.file.allow=always"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit(self, subject="Start"):
        self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "-m", subject)
        return self

    def open(self):
        """Open the workspace again, as another process would."""
        self._opened.append(Workspace(self.root.resolve()))
        return self._opened[-1]

    @property
    def workspace(self):
        return self._opened[0] if self._opened else self.open()

    def pack(self, scope="", mode="scoped", cap=None):
        return self.workspace.packs.pack(mode, scope, cap).text

    def callers(self, scope):
        return {(each.caller, each.certainty) for each in find_calls(self.workspace.code, scope)}

    def run(self, *arguments, cwd="", **options):
        command = [*CTXLS, *arguments]
        return subprocess.run(command, cwd=self.root / cwd, capture_output=True, text=True, timeout=300, **options)

    def out(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments, **options):
        return json.loads(self.out(*arguments, "--json", **options))

    def refusal(self, *arguments, **options):
        """Run a command that must fail cleanly, and return its message."""
        done = self.run(*arguments, **options)
        assert done.returncode != 0
        assert done.stdout == ""
        assert "Traceback" not in done.stderr
        return done.stderr

    def close(self):
        while self._opened:
            self._opened.pop().close()
