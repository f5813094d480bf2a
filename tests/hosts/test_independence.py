import re
from pathlib import Path

from ctxls import hosts


def test_no_host_imports_another():
    names = {*hosts.hosts_with("hooks"), *hosts.hosts_with("transcript")}
    for name in names:
        for file in Path(hosts.__path__[0], name).glob("*.py"):
            imported = re.findall(r"\bctxls\.hosts\.(\w+)", file.read_text(encoding="utf-8"))
            assert names.intersection(imported) <= {name}, file
