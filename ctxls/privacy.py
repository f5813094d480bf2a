"""Which files may hold secrets. ctxls never indexes, serves or stores them."""

import re

_SECRET = re.compile(
    r"""(^|/)(
        \.env(\.[^/]*)?(?<!\.example)(?<!\.sample)(?<!\.template) | [^/]*\.env | \.envrc | \.dev\.vars
      | [^/]*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfvars|tfstate|tfstate\.backup)
      | id_(rsa|dsa|ecdsa|ed25519)(_[^/.]*)?
      | [._]netrc | \.npmrc | \.pypirc | \.pgpass | \.htpasswd | \.git-credentials | \.dockercfg | kubeconfig
      | \.?(credentials|secrets?)(\.[^/]+)?\.(json|ya?ml|toml|ini|cfg|conf|txt|xml|csv|properties)
      | \.?credentials | \.secrets | (client_secret|service[-_]?account)[^/]*\.json
      | \.(ssh|aws|gnupg|kube)/.* | \.docker/config\.json
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
_WORDS = re.compile(r"[^\s'\"`;|&<>()=,]+")


def is_secret(path: str) -> bool:
    return _SECRET.search(path) is not None


def secret_named_in(command: str) -> str | None:
    """The first secret file that a command line or a path names."""
    words = (word.replace("\\", "/") for word in _WORDS.findall(command) if len(word) < 500)
    return next((word for word in words if is_secret(word) and word not in ("process.env", "import.meta.env")), None)
