"""Finds the secrets among a command's arguments. The command may stand in a prompt, a script or a log."""

import re
from collections.abc import Iterator
from functools import cache

from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets.scanning import TYPED, find_all
from ctxls.base.secrets.value_heuristics import (
    GRAMMAR_WORDS,
    is_literal,
    is_plain_word,
    is_random,
    looks_like_password,
    names_a_secret,
)
from ctxls.base.spans import Span

# One word of the shell, whose quotes may be escaped for JSON. Its groups are the ways to write it.
_WORD = (
    r"""(?:'([^'"\r\n]{1,500})'|\\*+"([^"\\\r\n]{1,500})\\*+"|"""
    r"""((?:(?=[!-\xff])[^\s"'`\\;&|<>()]|\\[!$#&@]){1,2000}+))"""
)
_GAP = r"(?:[ \t]|\\\r?\n){1,40}+"
# This skips other arguments of the same command.
_SKIP = r"(?:[^\n;&|]{0,300}?|(?:[^\n;&|]{0,200}+(?<=\\)\n){1,12}?[^\n;&|]{0,200}?)"
_NO_OPTION = r"(?!(?:ort|ath|rint0?|rune|erm|\d+:\d+)(?!\S))"  # of another program, as in `find mysql -path`
_LOG_IN = ("docker", "podman", "nerdctl", "buildah", "skopeo", "oras", "registry", "auth", "az", "oc", "cf")
_ORACLE = ("sqlplus", "sqlldr", "expdp", "impdp")
_SWITCHES = r"(?: -\S{1,40}+){0,6}?"
_END = r"(?= ?(?:$|[\n;&|>`]))"
_FILE_AND_USER = r"(?:\S{1,200}+ ){1,2}"
_USER = r"""\\*+["']?[^\s:"'%]{0,100}+"""
_REST = r"""((?:(?=[!-\xff])[^\s"'`\\]){1,500}+)"""
_READS_A_PASSWORD = (
    rf"(?:sudo -\w*S|(?:sudo )?(?:chpasswd|passwd|kinit)\b"
    rf"|{_SKIP}(?:--(?:password-stdin|with-token|passphrase-fd)|secrets? (?:create|put|set)\b))"
)
_STDIN_KEYWORDS = ("sudo -", "passwd", "kinit", "-stdin", "--with-token", "passphrase-fd", "secret")
_ARGUMENT = r"[^\s;&|-][^\s;&|]{0,200}+ "

# Each row has a keyword, and the pattern of what must follow it.
_PROGRAMS = (
    *((name, rf"[a-z-]{{0,10}}(?:\.exe)?(?= ){_SKIP}\s-p{_NO_OPTION}{_WORD}") for name in ("mysql", "mariadb")),
    ("7z", rf"[az]? {_SKIP}(?<=\s)-p{_WORD}"),
    ("rar ", rf"{_SKIP}(?<=\s)-h?p{_WORD}"),
    ("sshpass", rf"{_SWITCHES} -p ?{_WORD}"),
    *((f"{name} login", rf"{_SKIP}\s-p(?:=|{_GAP})?{_WORD}") for name in _LOG_IN),
    ("vault login", rf"{_SWITCHES} (?!\w{{1,40}}=){_WORD}"),
    (
        "mongo",
        rf"(?:sh|dump|restore|export|import)?(?= )(?={_SKIP}\s(?:-u|--user))(?!{_SKIP}\s-p \d+:\d){_SKIP}\s-p ?{_WORD}",
    ),
    *((name, rf"{_SKIP}\s-p{_GAP}{_WORD}") for name in ("twine upload", "cqlsh", "cypher-shell")),
    *((name, rf"{_SKIP}\s(?:-a|(?i:auth)){_GAP}{_WORD}") for name in ("redis-cli", "valkey-cli")),
    *((name, rf"{_SKIP}(?<=\s)-P ?{_WORD}") for name in ("sqlcmd", "isql ", "bcp ", "zip ", "mosquitto_", "ipmitool")),
    ("ldap", rf"[a-z]{{1,10}} {_SKIP}(?<=\s)-w ?{_WORD}"),
    ("openssl", rf"{_SKIP}\s(?:-[kK] |-pass(?:in|out|word)? pass:){_WORD}"),
    ("ssh-keygen", rf"{_SKIP}\s-[NP] {_WORD}"),
    ("curl", rf"{_SKIP}\s(?:-[a-zA-Z]{{0,5}}[uU]|--(?:proxy-)?user)(?:=|{_GAP})?{_USER}:{_REST}"),
    ("http", rf"s? {_SKIP}(?<=\s)(?:-a|--auth)[ =]{_USER}:{_REST}"),
    ("curl", rf"""{_SKIP}\s(?:-b|--cookie){_GAP}\\*+["']?[\w.-]{{1,100}}={_REST}"""),
    *((name, rf"{_SKIP}<<< ?{_WORD}") for name in ("sudo -s", "kinit", "-stdin", "--with-token", "passphrase-fd")),
    ("creds", rf"(?<=-creds)[ =]{_USER}:{_REST}"),
    ("etcdctl", rf"{_SKIP}\s--user[ =]{_USER}:{_REST}"),
    ("lftp", rf"""{_SKIP}\s-u ["']?[^\s,]{{1,100}}+,{_REST}"""),
    ("--from-literal", rf"""[ =]["']?[\w.-]{{1,100}}+={_WORD}"""),
    ("--oauth2-bearer", rf"[ =]{_WORD}"),
    ("sonar.login=", _WORD),
    *((name, rf"{_SKIP}\s-pw {_WORD}") for name in ("plink", "pscp", "psftp")),
    ("freerdp", rf"{_SKIP}\s/p:{_WORD}"),
    *((name, rf"{_SKIP}\s-p {_WORD}") for name in ("useradd", "usermod", "-keychain")),
    ("security add-", rf"{_SKIP}\s-w {_WORD}"),
    ("nuget push", rf"{_SKIP}\s-k {_WORD}"),
    *((name, rf"{_SKIP}\spassword {_WORD}") for name in ("mysqladmin", "nmcli")),
    *((name, rf"{_SWITCHES} {_WORD}{_END}") for name in ("cargo login", "wandb login", "openssl passwd")),
    ("rabbitmqctl", rf"{_SWITCHES} (?:add_user|change_password|authenticate_user) {_ARGUMENT}{_WORD}"),
    ("mc alias set", rf" (?:{_ARGUMENT}){{3}}{_WORD}"),
    ("net user", rf" {_ARGUMENT}(?!/){_WORD}(?= /|{_END})"),
    ("net use ", rf"{_SKIP}\s/user:{_ARGUMENT}(?!/){_WORD}"),
    ("smbclient", rf"{_SKIP}\s-U ?{_USER}%{_REST}"),
    *((name, rf"""{_SWITCHES} \w{{1,100}}/([^\s@"'\\]{{1,100}})""") for name in _ORACLE),
    ("htpasswd", rf" -[ac-zA-Z]{{0,5}}b[a-zA-Z]{{0,5}}{_SWITCHES} {_FILE_AND_USER}{_WORD}{_END}"),
    ("secret set", rf"{_SKIP}\s(?:-b|--body|--value)[ =]{_WORD}"),
    ("convertto-securestring", rf"{_SWITCHES} {_WORD}"),
    ("identified ", rf"""(?i:(?:with \w+ )?by) (?=['"\\]){_WORD}"""),
    *((name, rf"(?: -n| '%s(?:\\n)?')? {_WORD} *\| *{_READS_A_PASSWORD}") for name in ("echo", "printf")),
)
# These keywords are common, so their patterns are compiled only if the text also has a second keyword.
_SECOND_KEYWORDS = {
    "echo": _STDIN_KEYWORDS,
    "printf": _STDIN_KEYWORDS,
    "--from-literal": ("create secret",),
    "http": (" -a ", " --auth"),
}
_OPTION_KEYWORDS = ("pass", "secret", "token", "key", "auth")
_NEXT_ITEM = r"""\\*+["'],(?:\s|\\n){0,40}+(?=\\*+["'])"""  # of a list of arguments
_OPTION = lazy(rf"([\w-]{{0,20}}+)(?:{_GAP}|{_NEXT_ITEM}){_WORD}")
_NAME = lazy(
    r"(?:(?<![\w-])(?:-{1,2}+(?!p(?!ass|riv|roxy|ersonal))|(?:set|setx|setenv|config) +(?:-\w+ +)*+)([\w./:-]{0,60}))\Z"
)
_BOUNDARY = lazy(r"[\n`;|&]|[.:?] ")
_UNQUOTED = 4  # the group of `_OPTION` that matches a word without quotes
_compile = cache(re.compile)


def find_argument_secrets(text: str, lowered: str, origin: int) -> Iterator[Span]:
    for keyword, rest in _PROGRAMS:
        if keyword in lowered and any(each in lowered for each in _SECOND_KEYWORDS.get(keyword, [keyword])):
            for at in find_all(keyword, lowered):
                found = _compile(rest).match(text, at + len(keyword))
                if found and _ends_in_password(found, origin):
                    yield found.span(found.lastindex or 0)
    yield from _find_option_values(text, lowered, origin)


def _ends_in_password(found: re.Match[str], origin: int) -> bool:
    """Return whether the match ends in a password, and not in the next word of a sentence about the program."""
    group = found.lastindex or 0
    value, follows_a_space = found[group], found.string[found.start(group) - 1] == " "
    return is_literal(value, origin) and not (follows_a_space and is_plain_word(value) and value != "secret")


def _find_option_values(text: str, lowered: str, origin: int) -> Iterator[Span]:
    """Yield the word after an option such as `--password`, or after the name in `config set NAME`."""
    if "-" not in text and "set" not in text and "config" not in text:
        return
    for keyword in _OPTION_KEYWORDS:
        for at in find_all(keyword, lowered):
            before = text[max(0, at - 60) : at]
            if not ("-" in before.rpartition(" ")[2] or "set" in before or "config" in before):
                continue
            if not (start := _NAME.search(before)) or not (found := _OPTION.match(text, at)):
                continue
            name, group = start[1] + found[1], found.lastindex or 0
            value = found[group].rstrip(".,:") if group == _UNQUOTED else found[group]
            is_key = name == "key" and origin == TYPED and not set(value) & set("./") and not value.islower()
            if not (names_a_secret(name) or is_key or name in ("pass", "storepass", "keypass", "requirepass")):
                continue
            if value.startswith(("pass:", "id=", "env:", "file:")) or not is_literal(value, origin):
                continue
            is_unusual = is_random(value) or looks_like_password(value)
            is_listed = text[found.end(1)] in "\"'\\" and start[0].startswith("-")
            if (
                is_unusual
                or is_listed
                or (origin == TYPED and _is_argument(text, at - len(start[0]), found, value, name))
            ):
                yield found.start(group), found.start(group) + len(value)


def _is_argument(text: str, at: int, found: re.Match[str], value: str, name: str) -> bool:
    """Return whether an ordinary word is really the option's value, and not part of a sentence about the option."""
    if found.lastindex != _UNQUOTED or not value.replace("-", "").isalpha():
        return True
    before = _BOUNDARY.split(text[max(0, at - 200) : at])[-1].split()
    after = _BOUNDARY.split(text[found.end() : found.end() + 200])[0].split()
    if (is_plain_word(value) and value != "secret") or not before or before[-1].lower() in GRAMMAR_WORDS:
        return False
    is_sentence = before[0].istitle() or not GRAMMAR_WORDS.isdisjoint([*before, *after])
    return not is_sentence or ("pass" in name.lower() and text[at] == "-")
