"""What Windows and macOS do differently, as far as Linux can be made to show it."""

import os


def test_a_git_in_the_repository_is_not_run_where_the_current_folder_is_searched(shop):
    shop.write("git", '#!/bin/sh\n: > "$0.ran"\n')
    (shop.root / "git").chmod(0o700)
    shop.replace("shop/tax.py", "round(", "int(")
    assert "-    return round(" in shop.out(
        "context", "scoped", "add_tax", env=os.environ | {"PATH": ":" + os.environ["PATH"]}
    )
    assert not (shop.root / "git.ran").exists()


def test_gits_folder_is_refused_in_any_case(shop):
    shop.write(".GIT/config", "[remote]\n")
    assert "may hold secrets" in shop.refusal("context", "scoped", ".GIT/config")
