"""Recognises the commands that would print a secret file or the environment. ctxls never stores their output."""

import re

from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets.file_names import has_path_keyword, is_secret_file, may_be_secret_file

_PROGRAM = lazy(r"""(?:\s*(?:cd \S+? *(?:&&|;)|(?:env |export )?\w+=(?:"[^"]*"|'[^']*'|\S)*+|&&))*+\s*(\S*)""")
_WORDS = lazy(r"[^\s'\"`;|&<>()=,]+")
_STEPS = lazy(r"&&|\|\||[;\n]")
# A search's pattern and a filter's program name no file, whatever they look like.
_PATTERN = lazy(
    r"""\b(?:[ef]?grep|rg|ag|(?:go)?jq|jaq|yq(?: e| eval)?|g?awk|sed)"""
    r"""(?: --arg(?:json)? \S{1,50} \S{1,200}| -[ABCm] \d+| -[^\sf]\S{0,50}){0,20}+"""
    r""" (?:"(?:[^"\\\n]|\\.){0,2000}+"|'[^']{0,2000}+'|[^\s"'-]\S{0,500})"""
    r"""|(?:--(?:jq|query|template|format|exclude|exclude-dir|message)|\bgh [^|;&\n]{0,200}? -q|\bcommit -a?m"""
    r"""|jsonpath)[ =]"""
    r"""(?:"[^"]{0,2000}+"|'[^']{0,2000}+'|\S{1,500})|\{\{[^{}]{0,200}\}\}"""
    r"""|(?:--env-file|--kubeconfig|-?-var-file|--key|-keyout|--private-key|\bKUBECONFIG|_CREDENTIALS"""
    r"""|\b(?:ssh|scp|sftp)(?: [^\s;|&]{1,100}){0,6}? -i)[ =]\S{1,500}"""  # files that are used, and not shown
)
# In a program that is written on the command line only a string can name a file: `issue.key` is an attribute.
_INLINE_PROGRAM = lazy(
    r"""\b(?:python[\d.]*+|node|ruby|php|psql|mysql|sqlite3|duckdb)\b[^|;&\n'"<]{0,200}+"""
    r"""(?:(?<= -[cepr] )(?:"((?:[^"\\]|\\.){0,8000}+)"|'([^']{0,8000}+)')"""
    r"""|<<-? ?['"]?(?P<end>\w++)['"]?\n((?:.*+\n){0,500}?)(?P=end)$)""",
    re.MULTILINE,
)
_STRING = lazy(r"""'[^'\n]*+'|"[^"\n]*+"|`[^`]*+`|\$\([^)]*+\)""")
_SHOWS_NOTHING = lazy(
    r"\s*(?:source|\.|cd|mkdir|ls|rm|touch|chmod|test|cp|mv|git (?:add|rm|check-ignore)) (?!.*(?:\||/dev/|\$\())"
)
_SHOWS_VARIABLES = lazy(r"(?<![\w.-])(?:env|printenv|export -p|declare)(?![\w.])|\$")

_ENVIRONMENT_WORDS = frozenset("env printenv environ environment direnv set export declare typeset".split())
_RUNNER = (
    r"(?:sudo|command|time|timeout|nohup|nice|exec|run|ssh|docker|podman|kubectl|oc|heroku|dotenv|npx|wsl|cmd|\w*sh)"
)
_PRINTS_ENVIRONMENT = lazy(
    rf"""(?: ^ | [;&|(`] | \{{\  | \b(?:then|do)\  | (?:-l?c|/c)\ ["']? ) [ \t]{{0,40}}+
        (?:\w{{1,100}}=\S{{0,500}}+\ +){{0,10}}+
        (?: (?:(?:\w{{1,20}}\ )?{_RUNNER}(?:\ [^\s;&|]{{1,200}}+){{0,12}}?\ ["']?)? (?:/usr)?(?:/bin/)?
            (?: env(?:\ +(?:-u\ \w+|-[-\w]+|\w+=\S*+)){{0,20}}+ | printenv(?:\ +[-\w]+){{0,20}}+ )
          | set | export(?:\ -p)? | (?:declare|typeset)(?:\ -[px]+)? | (?i:(?:get-childitem|gci|dir|ls)\ env:\S*+)
        ) [ \t]*+ (?: $ | [;&|)`"'\#] | 2> | >&2 | >\ ?/dev/(?:std|tty) )
      | node\ -p\ ["']?process\.env(?![.\[\w]) | systemctl\ (?:--user\ )?show-environment | direnv\ (?:export|dump)
      | /proc/[\w$*]{{1,20}}/environ | (?:print|log|dumps|stringify)\((?:dict\()?(?:os\.environ|process\.env)\)""",
    re.VERBOSE | re.MULTILINE,
)
_VAULT_KEYWORDS = ("secret", "vault", "sops", "decrypt", "heroku config", "view --raw", "auth ")
_PRINTS_SECRETS = lazy(
    r"\b(?:(?:kubectl|oc)\b[^|;&\n]{0,200}? "
    r"(?:get secrets?\b[^|;&\n]{0,200}? (?:-o|--output)[ =]?(?:json|yaml|go-)|view --raw)"
    r"|secretsmanager (?:batch-)?get-secret-value|secrets versions access|keyvault secret show|doppler secrets"
    r"|vault (?:kv get|read|view)|sops (?:-d|--decrypt|decrypt)|heroku config(?!:)|gh auth token|auth print-\w+-token"
    r"|ssm get-param[^|;&\n]{0,200}--with-decryption)"
)


def secret_named_in(command: str) -> str | None:
    """Return the first secret file that a command could print, or a phrase for the other secrets that it prints."""
    lowered = command.lower()
    may_dump = not _ENVIRONMENT_WORDS.isdisjoint("".join(each if each.isalnum() else " " for each in lowered).split())
    if any(keyword in lowered for keyword in _VAULT_KEYWORDS) and _PRINTS_SECRETS.search(command):
        return "(a store of secrets)"
    if not may_dump and not (has_path_keyword(command) and any(map(may_be_secret_file, _words(command)))):
        return None
    rest = _PATTERN.sub("", command)
    if may_dump and _PRINTS_ENVIRONMENT.search(rest):
        return "(the environment)"
    shows_variables = _SHOWS_VARIABLES.search(rest)
    for step in _STEPS.split(_INLINE_PROGRAM.sub(_strings_of, rest)):
        may_show = shows_variables or not _SHOWS_NOTHING.match(step)
        if may_show and (found := next(filter(is_secret_file, _words(step)), None)):
            return found
    return None


def _strings_of(program: re.Match[str]) -> str:
    code = program[1] or program[2] or program[4] or ""
    return program[0].replace(code, " ".join(_STRING.findall(code)))


def _words(text: str) -> list[str]:
    return [word.replace("\\", "/").rstrip("*") for word in _WORDS.findall(text) if len(word) < 500]


def program_of(command: str) -> str:
    """Return a name for the command that is safe to keep: its arguments and its variables may hold a token."""
    found = _PROGRAM.match(command)
    return str(found[1][-100:]) if found else ""
