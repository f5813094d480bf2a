"""Keys and tokens in ordinary files reach no answer and no store, and lines keep their numbers."""

TOKEN = "ghp_" + "Zr4t" * 9
KEY_LINE = "QUJDREVGR0hJSktMTU5PUFFSU1RVVg" * 2
KEY = "-----BEGIN {0} KEY-----\n{1}\n{1}\n-----END {0} KEY-----".format("RSA PRIVATE", KEY_LINE)


async def test_source_diffs_subjects_hits_and_buffers_are_masked(project, open_window, home):
    project.write("api.py", f'KEY = """{KEY}"""\n\n\ndef client(token="{TOKEN}"):\n    return 1\n')
    project.write("notes.txt", f"client {TOKEN}\n")
    project.commit()
    project.replace("api.py", "return 1", f'return "{TOKEN}"')
    project.commit(f"Use {TOKEN}")
    project.replace("api.py", "return", "yield")
    window = await open_window(project)
    window.open("notes.txt")
    window.type_above("notes.txt", "client", f"client again {TOKEN}\n")
    answers = [await window.text(scope) for scope in ("client", "api.py", "@changes", "HEAD~1..", "@uses:client")]
    answers += [project.out("search", "client"), project.out("callers", "client", "--all")]
    answers.append(project.workspace.tools.call("read_file", {"path": "api.py"}))
    assert answers[0].startswith("# api.py:7-8 client")
    assert "client again" in answers[0]
    assert " Use " in answers[0]
    assert all("client" in each for each in answers)
    stored = [file.read_bytes().decode("latin-1") for file in home.rglob("*") if file.is_file()]
    assert any("client again" in each for each in stored)
    for secret in (TOKEN[4:], KEY_LINE):
        assert [each[:200] for each in answers + stored if secret.lower() in each.lower()] == []


def test_a_change_to_a_secret_alone_is_still_a_change(project):
    project.write("api.py", f'TOKEN = "{TOKEN}"\n')
    project.commit().replace("api.py", "Zr4t", "Yq5s")
    assert "api.py (+1 -1): only line ends, the encoding or masked secrets differ" in project.pack("@changes")
