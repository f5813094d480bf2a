import pytest

from ctxls.base.errors import CtxlsError
from ctxls.base.settings import load_settings, setting_files


def test_the_workspace_overrides_the_user_however_the_file_was_saved(project):
    user = setting_files(project.root)[0]
    user.parent.mkdir(parents=True)
    user.write_text("brief_tokens = 1\nfull_tokens = 2")
    project.write(".ctxls.toml", "\ufeff# mine\r\n\r\nfull_tokens = 3\r\n")
    settings = load_settings(project.root)
    assert (settings.brief_tokens, settings.full_tokens, settings.scoped_tokens) == (1, 3, 8000)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("exlude = []", "Did you mean exclude"),
        ('exclude = "docs"', "must be a list"),
        ("brief_tokens = true", "whole number"),
        ("\n= 1", "2: invalid statement"),
        ("model = 'x'".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(project, content, words):
    project.write(".ctxls.toml", content)
    with pytest.raises(CtxlsError, match=rf"\.ctxls\.toml.*{words}"):
        load_settings(project.root)
