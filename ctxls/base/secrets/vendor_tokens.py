"""Finds the tokens whose issuers give them a prefix so that they can be recognised. The prefix stays visible."""

import re
from collections.abc import Iterator
from functools import cache

from ctxls.base.lazy_patterns import lazy
from ctxls.base.spans import Span

_PLAIN = "[A-Za-z0-9]"
_BASE64 = "[A-Za-z0-9+/=_-]"
_NO_WORDS = rf"(?=[\w-]{{0,40}}?(?:{_PLAIN}{{20}}|\d[A-Za-z]+\d))"  # tells a token from a long name in snake case

# Each row has a keyword, the rest of the prefix, and the secret part.
_FORMATS = (
    ("gh", "[pousr]_", rf"{_PLAIN}{{30}}[\w.-]*(?<![.-])"),  # GitHub
    ("github_pat_", "", rf"{_NO_WORDS}\w{{30,}}"),
    ("gl", "(?:pat|dt|rtr?|cbt|ptt|ft|imt|agent|oas|soat|ffct|wt)-", rf"{_NO_WORDS}[\w-]{{20,}}(?:\.\w+)*"),  # GitLab
    ("gl", "(?:sa|c)_", rf"{_PLAIN}{{32}}{_BASE64}*"),  # Grafana
    ("sk-", r"(?:ant-[a-z]{3,5}\d\d|proj|svcacct|admin|or-v1)-", r"[\w-]{20,}"),  # Anthropic, OpenAI, OpenRouter
    ("sk-", r"(?!(?:ant-[a-z]{3,5}\d\d|proj|svcacct|admin|or-v1)-)", rf"(?:[a-z]{{2,4}}-)?{_NO_WORDS}[\w-]{{20,}}"),
    ("sk_", "(?:live|test|prod)_", rf"{_PLAIN}{{16,}}"),  # Stripe, Clerk
    ("rk_", "(?:live|test|prod)_", rf"{_PLAIN}{{16,}}"),
    ("whsec_", "", rf"{_PLAIN}{{16}}{_BASE64}*"),
    ("gsk_", "", rf"{_PLAIN}{{40,}}"),  # Groq
    ("xai-", "", rf"{_PLAIN}{{40,}}"),
    ("pplx-", "", rf"{_PLAIN}{{40,}}"),  # Perplexity
    ("hf_", "", rf"{_PLAIN}{{30,}}"),  # Hugging Face
    ("r8_", "", rf"{_PLAIN}{{35,}}"),  # Replicate
    ("nvapi-", "", r"[\w-]{60,}"),
    ("lsv2_", "(?:pt|sk)_", r"\w{32,}"),  # LangSmith
    ("pcsk_", "", r"\w{40,}"),  # Pinecone
    ("tvly-", "", r"[\w-]{30,}"),  # Tavily
    ("xox", "[abeoprs]-", r"\d[\w-]{15,}"),  # Slack
    ("xapp-", "", r"\d-[\w-]{20,}"),
    ("hooks.slack.com/", "(?:services|workflows|triggers)/", "[A-Za-z0-9/]{30,}"),
    ("/api/webhooks/", r"\d{17,20}/", r"[\w-]{60,}"),  # Discord
    (":AA", r"(?<=\d{8}:AA)", r"[\w-]{32,}"),  # Telegram
    ("AKIA", "", r"[A-Z0-9]{16}\b"),  # AWS
    ("ASIA", "", r"[A-Z0-9]{16}\b"),
    ("ABSK", "", f"{_BASE64}{{100,}}"),
    ("AIza", "", r"[\w-]{35,}"),  # Google
    ("GOCSPX-", "", r"[\w-]{24,}"),
    ("ya29.", "", r"[\w.-]{30,}(?<!\.)"),
    ("1//0", "", r"[\w-]{40,}"),
    ("Q~", r"(?<=\dQ~)", r"[\w.~-]{31,}"),  # Microsoft Entra
    ("LTAI", "", rf"{_PLAIN}{{16,20}}\b"),  # Alibaba Cloud
    ("AKID", "", rf"{_PLAIN}{{32}}\b"),  # Tencent Cloud
    ("_v1_", "(?<=do[opr]_v1_)", "[a-f0-9]{64,}"),  # DigitalOcean
    ("HRKU-", "", r"[\w-]{36,}"),  # Heroku
    ("fm2_", "", f"{_BASE64}{{100,}}"),  # Fly.io
    ("nfp_", "", rf"{_PLAIN}{{36,}}"),  # Netlify
    ("sb", "(?:p|_secret)_", rf"{_NO_WORDS}[\w-]{{30,}}"),  # Supabase
    ("pscale_", "(?:tkn|pw|oauth)_", r"[\w-]{32,}"),  # PlanetScale
    ("dapi", "", r"[a-f0-9]{32,}(?:-\d)?"),  # Databricks
    ("npm_", "", rf"{_PLAIN}{{36,}}"),
    ("pypi-", "", r"(?:Ag[\w-]{30,}|[\w-]{85,})"),
    ("rubygems_", "", "[a-f0-9]{48,}"),
    ("dckr_", "[op]at_", r"[\w-]{24,}"),  # Docker Hub
    ("AKCp", "", rf"{_PLAIN}{{60,}}"),  # Artifactory
    ("hv", r"[sbr]\.", rf"{_NO_WORDS}[\w-]{{24,}}"),  # Vault
    (".atlasv1.", "", r"[\w=-]{60,}"),  # Terraform Cloud
    ("pul-", "", "[a-f0-9]{40,}"),  # Pulumi
    ("dp.", r"(?:pt|st|sa|ct|scim|audit)\.(?:[\w-]{1,35}\.)?", rf"{_PLAIN}{{40,}}"),  # Doppler
    ("ops_", "", f"eyJ{_BASE64}{{100,}}"),  # 1Password
    ("AGE-SECRET-KEY-", "", "1[A-Z0-9]{50,}"),
    ("tskey-", "[a-z]{3,8}-", r"[\w-]{20,}"),  # Tailscale
    ("sha256~", "", r"[\w-]{43,}"),  # OpenShift
    ("SG.", "", r"[\w-]{20,24}\.[\w-]{39,}"),  # SendGrid
    ("xkeysib-", "", r"[\w-]{64,}"),  # Brevo
    ("SK", "", r"[a-f0-9]{32}\b"),  # Twilio
    ("shp", "(?:at|ca|pa|ss)_", rf"{_PLAIN}{{32,}}"),  # Shopify
    ("sq0", "(?:atp|csp)-", r"[\w-]{22,}"),  # Square
    ("ATATT", "", r"[\w=-]{100,}"),  # Atlassian
    ("lin_api_", "", rf"{_PLAIN}{{32,}}"),  # Linear
    ("ntn_", "", rf"{_PLAIN}{{40,}}"),  # Notion
    ("figd_", "", r"[\w-]{36,}"),  # Figma
    ("PMAK-", "", r"[\w-]{50,}"),  # Postman
    ("NRAK-", "", "[A-Z0-9]{27,}"),  # New Relic
    ("sntry", "[su]_", f"{_BASE64}{{60,}}"),  # Sentry
    ("sq", "[apu]_", "[a-f0-9]{40,}"),  # SonarQube
    ("key-", "(?<![_-]key-)", r"[a-f0-9]{32}\b"),  # Mailgun
    ("sk_", "", r"[a-f0-9]{48}\b"),  # ElevenLabs
    ("csk-", "", rf"{_PLAIN}{{48}}"),  # Cerebras
    ("re_", "", rf"{_PLAIN}{{8}}_{_NO_WORDS}{_PLAIN}{{24}}\b"),  # Resend
    ("pat", rf"{_PLAIN}{{14}}\.", r"[a-f0-9]{64}\b"),  # Airtable
    ("pat-", r"(?:na|eu)\d-", r"[a-f0-9-]{36}"),  # HubSpot
    ("secret_", r"(?<!\wsecret_)", rf"(?=[A-Za-z]*\d){_PLAIN}{{43}}\b"),  # Notion's older format
    ("sl.", r"(?:u\.)?", r"[\w-]{130,}"),  # Dropbox
    ("dt0c01.", "", r"[A-Z0-9]{24}\.[A-Z0-9]{64}"),  # Dynatrace
    ("CCIPAT_", "", r"\w{60,}"),  # CircleCI
    ("bkua_", "", rf"{_PLAIN}{{40,}}"),  # Buildkite
    ("vc", "[piark]_", rf"{_PLAIN}{{50,}}"),  # Vercel
    ("napi_", "", rf"{_PLAIN}{{60,}}"),  # Neon
    ("phx_", "", rf"{_PLAIN}{{40,}}"),  # PostHog
    ("oy2", "", r"[a-z0-9]{43}\b"),  # NuGet
    ("ATBB", "", rf"{_PLAIN}{{32}}\b"),  # Bitbucket
    ("cmVmdGtu", "", rf"{_PLAIN}{{56}}"),  # Artifactory's reference tokens
    ("SWMTKN-1-", "", r"[a-z0-9-]{70,}"),  # Docker Swarm
    ("sk.eyJ", "", r"[\w-]{40,2000}+\.[\w-]{20,}"),  # Mapbox
    ("eyJ", "", r"[\w-]{8,2000}+\.[\w-]*+\.[\w-]{8,}+(?:\.[\w-]{8,}+){0,2}"),  # a JSON web token
)
# A prefix stands at the start of a word, or after an escape, a colour code or an option's letter.
_BEFORE = lazy(r"(?:^|[^A-Za-z0-9]|\\[nrt]|\\u[0-9a-fA-F]{4}|%[0-9A-Fa-f]{2}|\[[0-9;]*[mK]|\s-[A-Za-z])\Z")
_ENCODED = lazy(r"(?=.*\d)(?=.*[A-Z])[\w+/-]{60}")  # the middle of an image, say, where any prefix turns up by chance
_SHORTEST = 20  # characters, prefix included
_INSIDE_A_WORD = ("/api/webhooks/", ":AA", "Q~", "_v1_", ".atlasv1.")
_IN_A_WORD = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:~+="
_AS_WORDS = bytes(byte if byte in _IN_A_WORD else ord(" ") for byte in range(256))


@cache
def _pattern(keyword: str, prefix: str, secret: str) -> re.Pattern[str]:
    return re.compile(f"{re.escape(keyword)}{prefix}({secret})", re.ASCII)


def find_vendor_tokens(text: str) -> Iterator[Span]:
    words = _long_words(text)
    for keyword, prefix, secret in _FORMATS if words else ():
        if keyword not in words or not _pattern(keyword, prefix, secret).search(words):
            continue
        for found in _pattern(keyword, prefix, secret).finditer(text):
            is_placeholder = not found[1].strip("xX0_-./")
            if not is_placeholder and (keyword in _INSIDE_A_WORD or _starts_a_word(text, found.start())):
                yield found.span(1)


def _starts_a_word(text: str, at: int) -> bool:
    before = text[max(0, at - 60) : at]
    return _BEFORE.search(before[-16:]) is not None and not _ENCODED.fullmatch(before)


def _long_words(text: str) -> str:
    """Return the few words that are long enough to be a token, among which the keywords are then sought."""
    words = text.encode("ascii", "replace").translate(_AS_WORDS).split()
    return b" ".join({word for word in words if len(word) >= _SHORTEST}).decode()
