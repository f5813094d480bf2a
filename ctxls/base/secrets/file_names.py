"""Recognises by their names the files that may hold secrets. ctxls never indexes, serves or stores them."""

import re

from ctxls.base.lazy_patterns import lazy

_SETTINGS = "json|jsonc|ya?ml|toml|ini|cfg|conf|config|txt|xml|csv|properties|plist|enc"
_SECRET = lazy(
    rf"""(^|/)(
        \.env([._-][^/]*)? | [^/]*\.env(\.(local|dev|development|prod|production|staging|test)\d*)? | \.flaskenv
      | env\.(local|development|prod|production|staging) | \.envrc(\.[^/]*)? | \.dev\.vars(\.[^/]*)?
      | [^/]*\.(pem|key|p8|pk8|pkcs8|p12|pkcs12|pfx|ppk|jks|jceks|bks|keystore|keytab|kdbx?|keychain(-db)?|ovpn|gpg
              |tfvars(\.json)?|tfstate(\.\d+)?|kubeconfig|secrets?|credentials|publishsettings
              |password|passwd|pass|token|apikey)
      | (priv(ate)?|priv(ate)?[_-]?key|secret([_-]?key)?|secring)\.asc | wallet\.dat | wg\d+\.conf
      | \.(smbcredentials|pg_service\.conf|authinfo|msmtprc|fetchmailrc|htdigest|sentryclirc|databrickscfg|renviron)
      | \.ftpconfig | (sftp|kaggle|key)\.json | rootkey\.csv | (group|host)_vars/([^/]+/)?vault(\.ya?ml)?
      | ([^/]*[._-])?(mnemonic|seed[_-]?phrase|(recovery|backup)[_-]?codes|(priv)?key|pass|pwd)\.txt
      | ((db|database|admin|root)[._-]?)?password\.({_SETTINGS}) | [^/]*passwords\.(xlsx?|ods|docx?)
      | \.?(secrets?|credentials)\.(sh|ps1|xcconfig) | (secrets|credentials)[_-][^/.]+\.({_SETTINGS})
      | id_(rsa|dsa|ecdsa|ed25519)([_-][^/.]*)?(\.txt)? | [^/.]*_(rsa|ed25519|ecdsa) | ssh_host_[^/.]*_key
      | [._]netrc | \.npmrc | \.pypirc | \.pgpass | pgpass\.conf | \.?htpasswd | \.git-credentials | \.dockercfg
      | \.dockerconfigjson | \.?kubeconfig([_-][^/.]*)?(\.[^/.]+\.ya?ml|\.(ya?ml|json|conf))?
      | \.my(login)?\.cnf | \.s3cfg | \.boto
      | \.terraformrc | \.vault[-_](token|pass(word)?)(\.txt)? | rclone\.conf | wp-config\.php | local\.settings\.json
      | (key|keystore|signing)\.properties | \.[a-z]+_history | \.?(auth|token|[a-z]*[_-]token)\.(txt|pickle)
      | \.?(auth|token|(access|refresh|auth|oauth|api)[_-]?tokens?)\.json | \.token | \.?cookies\.txt
      | [^/]*(credentials?|creds|secrets?|passwords|(api|access|private|secret)[_-]?keys?)
            ([._-](local|dev|development|prod|production|staging|stage|test|live|base|key|config|values|data)|\.[^/]+)?\.({_SETTINGS})
      | [^/]*(password|passwd)\.txt | [^/.]*[_-](password|secret|credentials|token|(api|private|secret)[_-]?key)
      | \.?(api|private|secret)[_-]?key
      | \.?credentials | \.(secrets?|passwords?|passwd)
      | (client_secret|[^/]*service[-_]?account|[^/]*firebase-adminsdk|(gcp|gcloud|sa)[_-]key)[^/]*\.json
      | \.?(secrets?|credentials)/([^/]+/)*([^/.]+|[^/]*\.({_SETTINGS}|dat|bin|b64|asc|der))
      | \.(ssh|aws|azure|gnupg|kube|password-store)/.* | \.docker/config\.json | \.m2/settings\.xml
      | \.config/(gcloud/.*|gh/hosts\.yml)
    )([._-](bak|backup|old|orig|save|swp|tmp|copy|enc)\d*|[._-]\d[\d_-]*|~){{0,2}}$""",
    re.VERBOSE,
)
# These paths match `_SECRET`, but are only a template, a schema, a translation or part of a package's code.
_HARMLESS = lazy(
    r"""(^|/)( [^/]*[._-](example|sample|template|tmpl|dist|schema)(\.\w+)? | \.env\.d\.ts
      | (package(-lock)?|[jt]sconfig[^/]*|composer|project)\.json | (cargo|pyproject)\.toml | pom\.xml
      | (cmakelists|requirements[^/]*)\.txt | (docker|make|gem|rake)file | readme(\.txt)? | license | build | owners
      | (reset|forgot|change|update|rotate|get|set|create|generate|new|edit|check|verify|confirm|show|refresh)[_-][^/.]*
      | (secrets|credentials)[_-](manager|scan\w*|store|policy|operator|provider|rotation)\.\w+
    )$ | (^|/)(locales?|i18n|\.github/workflows)/(?!\.)[^/]*(/[^/]*)?\.(json|ya?ml)$""",
    re.VERBOSE,
)
# This is what a browser or a file manager adds to the name of a copy.
_COPY = lazy(r"(?: ?\(\d+\)| (?:- )?copy(?: \d+)?| \d+)(?=(?:\.\w+)?$)")
# Every secret path holds one of these, which a test checks. Most text holds none, and then no pattern is compiled.
_PATH_KEYWORDS = (
    ".env env. .dev.vars .pem key .p8 .pk .p12 .pfx .ppk .jks .jceks .bks .kdb .ovpn .gpg .tf secret cred "
    "settings _rsa _dsa _ecdsa _ed25519 netrc .npmrc .pypirc pass .docker kube .cnf .s3cfg .boto .terraformrc token "
    "rclone wp-config signing _history auth. cookies service firebase .ssh .aws .azure .gnupg .config/g "
    "flaskenv .asc wallet. .conf authinfo msmtprc fetchmailrc htdigest sentryclirc databrickscfg renviron ftpconfig "
    "sftp. kaggle. _vars/ mnemonic phrase. codes. pwd."
).split()
_QUOTED = lazy(  # as searches, diffs and `head` name the file of the lines that they show
    r"^(?:([^\s:]{1,300}?)(?::\d+:|-\d+-|: *(?:export )?[\"']?[\w.-]+[\"']? ?[=:])"
    r"|(?:\+\+\+|---) (?:[ab]/)?(\S{1,300})|==> (.{1,300}) <==)",
    re.MULTILINE,
)
# This matches a word of code or of a query that only looks like a secret file.
_ATTRIBUTE = lazy(
    r"(?:self|this|cls|process|import\.meta|os|request|req|args|config|item|entry|event|row|node|obj|\w)\.\w+$"
    r"|.*[\[\]{}].*\.(?:key|env|secrets?|credentials)$|\.(?:key|\w+(?<!env)(?:\.\w+)*\.(?:key|secrets?|credentials))$"
    r"|[^/]+\.(?:password|passwd|pass|token|apikey)$"
    r"|[\w-]+$(?<!_rsa)(?<!_dsa)(?<!_ecdsa)(?<!_ed25519)(?<!^credentials)(?<!kubeconfig)"
)


def has_path_keyword(text: str) -> bool:
    return any(map(text.lower().__contains__, _PATH_KEYWORDS))


def is_secret(path: str) -> bool:
    path = path[-4_096:].lower()
    if not has_path_keyword(path):
        return False
    path = _COPY.sub("", path)
    return _SECRET.search(path) is not None and _HARMLESS.search(path) is None


def may_be_secret_file(word: str) -> bool:
    """Return False for most words of a command that are not a secret file's path, without compiling a pattern."""
    return has_path_keyword(word) and (not word.replace("-", "").isalnum() or word in ("credentials", "kubeconfig"))


def is_secret_file(word: str) -> bool:
    """Return whether a word, which may be code and not a path at all, names a secret file."""
    return may_be_secret_file(word) and is_secret(word) and not _ATTRIBUTE.match(word)


def secret_quoted_in(output: str) -> str | None:
    """Return the first secret file of which a search or a diff shows lines."""
    paths = ("".join(groups) for groups in _QUOTED.findall(output)) if has_path_keyword(output) else ()
    return next(filter(is_secret_file, dict.fromkeys(paths)), None)
