"""These tests set ctxls up for Gemini CLI and check what `doctor` finds, without running Gemini CLI."""

import json

from ctxls.hosts.gemini import setup
from ctxls.hosts.setup_changes import SetupTarget


def test_doctor_reads_the_trust_record_and_the_switches(shop, home):
    root = shop.root.resolve()
    place = SetupTarget("project", root, home, home / "ctxls")
    (home / ".gemini").mkdir()

    def problems(rules):
        (home / ".gemini/trustedFolders.json").write_text(json.dumps({str(at): each for at, each in rules.items()}))
        return " ".join(each.problem for each in setup.findings(place))

    assert problems({root.parent / "other": "TRUST_PARENT"}) == ""
    assert "does not trust" in problems({root.parent: "TRUST_FOLDER", root: "DO_NOT_TRUST"})
    shop.write(".gemini/settings.json", '// mine\n{"hooksConfig": {"enabled": false}}')
    assert problems({root: "TRUST_FOLDER"}) == "Hooks are turned off in Gemini CLI."
