"""A command's paths are read whole, however their spaces are quoted."""

import pytest

from ctxls.activity.file_actions import action_of

PATH = "my code/the cart.py"


@pytest.mark.parametrize(
    "command",
    [
        f'cat "{PATH}"',
        f"sed -n '1,9p' '{PATH}'",
        r"head -20 my\ code/the\ cart.py",
        'cd "my code" && cat "the cart.py"',
    ],
)
def test_a_read(command):
    assert action_of("Bash", {"command": command}).reads == PATH


@pytest.mark.parametrize(
    "command",
    [
        f"echo a > '{PATH}'",
        f"sed -i 's/a b/c.d/' \"{PATH}\"",
        f"apply_patch <<E\n*** Update File: {PATH}\nE",
        f"patch -p1 <<E\n+++ b/{PATH}\t\nE",
    ],
)
def test_a_change(command):
    assert action_of("Bash", {"command": command}).changes == [PATH]
