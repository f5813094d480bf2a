"""Judges a name, and the value beside it: a secret, a placeholder, or code that only refers to a secret."""

import re
from functools import lru_cache

from ctxls.base.lazy_patterns import lazy
from ctxls.base.secrets.scanning import TYPED

_PIECES = lazy(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_KINDS_OF_KEY = (
    "api access secret private signing encryption master license licence account auth client app application service "
    "admin deploy subscription consumer session shared storage hmac jwt role functions"
).split()
_SECRET_NAME = lazy(
    rf"""(?: pass(?:word|wd|phrase|code) | \ (?:pass|pwd?) | ^pwd? | secret | token | credentials? | (?:^|\ )auth
          | (?:{"|".join(_KINDS_OF_KEY)})\ ?key )(?:\ (?:\d+|base|data|value|prod|production|staging|dev|live))?$""",
    re.VERBOSE,
)
_LIKELY_NAME = lazy(
    r"(?:^|_)(?:KEY|PAT)$|(?<!BY)PASS$|PASSWORD_(?!\w*(?:FILE|PATH|HASH|HASHER|LENGTH|FIELD|NAME|URL|ID|REGEX|POLICY)$)"
)
# These names are not a secret's: they mean a place in a list, a unit of text or code, or a pass over something.
_OTHER_NAME = lazy(
    r"""(?:^|\ )(?:page|next|continuation|sync|cancel\w*|eos|bos|pad|unk|sep|cls|mask|start|end|stop|last|first|prev
      |current|expected|unexpected|max|min|per|public\ key|idempotency|lock|open|close)\ ?token$
      | (?:^|\ )(?:first|second|one|two|single|multi|proxy|fastcgi|uwsgi|render|low|high|must|should|tests?)\ pass$
      | (?:^|\ )(?:public|pub|cache|primary|foreign|sort|partition|hash|idempotency|gpg|site|publishable|host)\ key$
      | ^(?:is|has|use|no|skip|require|enable|disable|show|hide|forgot|reset|change|invalid|missing|existing)\ """,
    re.VERBOSE,
)
# Words with which code names a secret, and with which a manual stands in for one.
_NAMING_WORDS = frozenset(
    "password passwd passphrase pass pwd pw secret token key apikey credential credentials".split()
)
_PLACEHOLDER_WORDS = _NAMING_WORDS | frozenset(
    """your my our the a an some any here goes insert enter replace with change me changeme changeit this todo example
    sample dummy fake mock test testing placeholder redacted masked hidden removed foo bar baz value api access auth
    client app user username db database dev development default new old valid invalid wrong bad good other refresh
    id session github openai anthropic personal bearer jwt oauth basic actual real current admin root postgres sk
    private ghp is abc xyz""".split()
)
_RESERVED_WORDS = frozenset(
    """true false yes no on off null nil none undefined empty unset required optional auto always never read write
    str string text int integer number bool boolean bytes any unknown object void char varchar stdin prompt env
    file inherit include omit latest""".split()
)
# Words that hold a sentence together, and that no command has.
GRAMMAR_WORDS = frozenset(
    """a an the this that these those it its is are was were be been to of for from with without in into on at by as
    via and or but not no so if when then than should must can will would does we i you please also only""".split()
)
# What people say of a password or an option, rather than give as one.
_REMARKS = frozenset(
    """wrong right correct incorrect invalid valid weak strong long short empty blank same different null gone lost
    unknown known set unset sent kept shown hidden given taken chosen written broken forgotten stolen fine ok okay good
    bad safe unsafe secure insecure secret private public plain plaintext cleartext random unique simple complex new
    old stale here there below above elsewhere what where mine yours present absent mandatory necessary temporary
    case-sensitive enough mismatch error failure again too now flag flags option options argument arguments arg args
    parameter param switch support value field input prompt reset instead works first length logic manager policy
    change check hash login auth form page screen""".split()
)
_REMARK_ENDINGS = ("ed", "ing", "able", "ible", "ly", "al", "ive", "ant", "ent", "tion", "less", "ous")
_REFERENCE = lazy(
    r"""^(?:\$(?:[{(]|[A-Za-z_]\w*(?:$|[:/.\[-])|\d$)|[{<\[(`*&=>|-]|%[({]|%\w+%?$|[.~]*/\w+[/.]|[A-Za-z]:\\|@\w+[./]|\w+://)
      | [$#]\{ | \{\{ | \$\( | \.\.\. | … | \*\*\* | (?i:xxxx) | ^\W*$
      | ^[~^]?v?\d+\.\d+\.\d | ^(?:workspace|npm|catalog|arn|vault): | ^ENC[(\[] | ^\#[0-9a-fA-F]{6}$
      | (?:a-[zf]|A-[ZF]|0-9)[^\]]{0,30}\] | ^\^?\(\?[:=!<P] | %[YmdH].%[YmdM]  # a pattern, or a date's format
      | ^(?i:(?:[bs]crypt|argon2|pbkdf2|aes|sha|md5|rsa|[rhe]s(?=256|384|512)|hmac|oauth|base(?=32|64)|utf)
            (?:-?(?:[128]|16|32|64|128|256|384|512|2048|4096|id|2[ab]|url|gcm|cbc|sha|signed|encoded|hashed))*)$""",
    re.VERBOSE,
)
_CODE = lazy(
    r"[@:!]?[A-Za-z_][A-Za-z_]*(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*)+[?!]?|[@:]\w+|(?i:[a-z_]*(?:int|float|utf|sha|base|"
    r"md|argon|uuid|oauth|[uif])-?(?:[1245]|8|16|32|64|128|256|512)[a-z_]*)|[A-Za-z_][\w.]*[(\[<{].*|\w+(?:\.[A-Z]\w*)+"
)


def split_name(word: str) -> list[str]:
    """Split a name in any case style into its lower-case words and its numbers."""
    return [piece.lower() for piece in _PIECES.findall(word)]


@lru_cache(maxsize=2_000)
def names_a_secret(name: str) -> bool:
    words = " ".join(split_name(name))
    return bool(_SECRET_NAME.search(words)) and not _OTHER_NAME.search(words)


def may_name_a_secret(name: str) -> bool:
    """Return whether the name is a secret's provided that its value looks like one, as with `STRIPE_KEY`."""
    return name.isupper() and bool(_LIKELY_NAME.search(name)) and not _OTHER_NAME.search(" ".join(split_name(name)))


def is_random(value: str) -> bool:
    """Return whether a machine generated the value: it is long, and splits into pieces too short to be words."""
    if len(value) < 16 or " " in value or not value.isascii():
        return False
    pieces = _PIECES.findall(value[:200])
    letters = sum(map(len, pieces))
    if len(pieces) < 6 or letters > 3.2 * len(pieces):
        return False
    in_words = sum(len(piece) for piece in pieces if len(piece) > 3 and piece.isalpha() and piece.strip("abcdef"))
    return in_words < 0.6 * letters and not _REFERENCE.search(value.lstrip("/-*&=([") or "-")


def is_code(value: str) -> bool:
    """Return whether an unquoted value is an expression, a type, or a variable that is named after a secret."""
    return is_variable(value) or _CODE.fullmatch(value) is not None


def is_variable(value: str) -> bool:
    pieces = split_name(value)
    return value.isidentifier() and len(pieces) > 1 and pieces[-1] in _NAMING_WORDS and not is_random(value)


def is_literal(value: str, origin: int) -> bool:
    """Return whether a value can be the secret itself, and is not a reference to one, a switch or a placeholder."""
    if value.lower() in _RESERVED_WORDS or value in ("0", "1") or _REFERENCE.search(value):
        return False
    pieces = split_name(value)
    is_placeholder = bool(pieces) and _PLACEHOLDER_WORDS.issuperset(pieces) and not set(value) & set("!@#$%^&*")
    if origin == TYPED:  # people do choose "secret" and "admin", but not YOUR_TOKEN
        return not (is_placeholder and (value.isupper() or pieces[0] == "your"))
    return not is_placeholder and len(value) > 2


def looks_like_password(value: str) -> bool:
    """Return whether the value has digits or signs that no word of prose or name in code would have."""
    has_letter = any(map(str.isalpha, value))
    is_unusual = any(each.isdigit() or each in "!@#$%^&*+" for each in value.rstrip("!"))
    return len(value) >= 6 and value.isascii() and is_unusual and (has_letter or value.isdigit())


def is_plain_word(value: str) -> bool:
    """Return whether it is a word that a sentence about a password would have in that place."""
    word = value.lower()
    return (
        word in GRAMMAR_WORDS
        or word in _REMARKS
        or (word.replace("-", "").isalpha() and word.endswith(_REMARK_ENDINGS))
    )
