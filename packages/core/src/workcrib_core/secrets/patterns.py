"""The shapes of secrets, as RE2 patterns."""

_ALNUM = "[A-Za-z0-9]"
_URLSAFE = r"[\w-]"

# Kind: (the public prefix, the secret rest).
TOKENS: dict[str, tuple[str, str]] = {
    "age-key": ("AGE-SECRET-KEY-1", "[A-Z0-9]{58}"),
    "anthropic-key": ("sk-ant-", _URLSAFE + "{32,}"),
    "atlassian-token": ("ATATT3", r"[\w=-]{40,}"),
    "aws-access-key": ("AKIA|ASIA", r"[A-Z0-9]{16}\b"),
    "databricks-token": ("dapi", r"[a-f0-9]{32}\b"),
    "digitalocean-token": ("do[opr]_v1_", "[a-f0-9]{64}"),
    "discord-webhook": (r"discord(?:app)?\.com/api/webhooks/\d+/", _URLSAFE + "{40,}"),
    "docker-token": ("dckr_[op]at_", _URLSAFE + "{24,}"),
    "doppler-token": (r"dp\.(?:pt|st|sa|ct)\.", r"[\w.-]{40,}"),
    "github-token": ("gh[pousr]_|github_pat_", _ALNUM + r"{20}\w{10,}"),
    "gitlab-token": ("gl(?:pat|dt|rt|ptt|cbt|oas|ft|agent)-", r"[\w-]{20,}(?:\.[\w-]+)*"),
    "google-api-key": ("AIza", _URLSAFE + "{35,}"),
    "google-oauth": (r"GOCSPX-|ya29\.", r"[\w.-]{24,}"),
    "grafana-token": ("glsa_|glc_", r"[\w+/=]{32,}"),
    "groq-key": ("gsk_", _ALNUM + "{48,}"),
    "hugging-face-token": ("hf_", _ALNUM + "{34,}"),
    "jwt": ("eyJ", r"[\w-]{8,}\.[\w-]*\.[\w-]{8,}(?:\.[\w-]+)*"),
    "linear-key": ("lin_api_", _ALNUM + "{40,}"),
    "new-relic-key": ("NRAK-", "[A-Z0-9]{27}"),
    "npm-token": ("npm_", _ALNUM + "{36,}"),
    "openai-key": ("sk-(?:proj-|svcacct-|admin-|or-v1-)?", r"[\w-]{20,}"),
    "postman-key": ("PMAK-", "[a-f0-9]{24}-[a-f0-9]{34}"),
    "pypi-token": ("pypi-", r"AgE[\w-]{50,}"),
    "rubygems-token": ("rubygems_", "[a-f0-9]{48}"),
    "sendgrid-key": (r"SG\.", r"[\w-]{22}\.[\w-]{43}"),
    "sentry-token": ("sntry[su]_", r"[\w+/=]{40,}"),
    "shopify-token": ("shp(?:at|ca|pa|ss)_", "[a-fA-F0-9]{32}"),
    "slack-token": ("xox[abeprs]-|xapp-", r"\d[A-Za-z0-9-]{9,}"),
    "slack-webhook": (r"hooks\.slack\.com/(?:services|workflows|triggers)/", r"[\w/]{24,}"),
    "sonar-token": ("sq[apu]_", "[a-f0-9]{40}"),
    "stripe-key": ("[sr]k_(?:live|test)_|whsec_", _ALNUM + "{16,}"),
    "telegram-token": (r"(?:bot)?\d{8,10}:AA", _URLSAFE + "{33}"),
    "vault-token": (r"hv[sbr]\.", _URLSAFE + "{24,}"),
}

# A token starts a word, or follows an escape: `\n`, `%3D` or a terminal's colour.
TOKEN_START = r"(?:^|[^A-Za-z0-9]|\\[nrt]|%[0-9A-Fa-f]{2}|\[[0-9;]*m)"

KEY_HEADER = r"---- ?BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)? ?-----?"

_QUOTED = r"""'([^'\n]+)'|"([^"\n]+)\""""
_ARGUMENT = rf"""(?:{_QUOTED}|([^\s'"`-][^\s'"`]*))"""
_HEADER = r"""\\?["']?\]?[ \t]*(?:=>|[:=,])[ \t]*\[?[bf]?\\?["'`]?"""
_CREDENTIAL = r"([\w.~+/:-]+=*)"

# Places that hold a secret, as (kind, pattern). The one group that matches is the value.
PLACES: list[tuple[str, str]] = [
    ("url-password", r"""://[^\s:/?#"'<>]*:([^\s/"'<>]+)@[\w\[$%{/]"""),
    # A slash belongs escaped, but base64 passwords are pasted as they are. Digits are a port.
    ("url-password", r"""://[\w.-]*:(\d*[A-Za-z+][\w+=]*/[\w+/=]*)@\w"""),
    ("url-password", r"https?://([A-Za-z0-9_-]{20,})(?::|:x-oauth-basic)?@\w"),
    ("url-password", r"\w:([^\s:@]+)@(?:tcp|unix)\("),
    ("url-password", r"jdbc:oracle:\w+:\w+/([^\s@]+)@"),
    ("url-signature", r"(?i)[?&;](?:sig|(?:x-amz-|x-goog-)?signature|key)=([\w%+/=.~-]{16,})"),
    (
        "authorization",
        rf"(?i)authorization{_HEADER}(?:bearer|basic|token|bot|negotiate|ntlm|api-?key|key|ssws)"
        rf" +{_CREDENTIAL}",
    ),
    ("authorization", rf"(?i)authorization{_HEADER}(?:digest|oauth|aws[\w-]*) +(\w+[=:][^\r\n]+)"),
    ("authorization", rf"(?i)authorization{_HEADER}(?:[a-z-]+ )?([\w.~+/-]*\d[\w.~+/-]{{7,}}=*)"),
    ("authorization", r"\b[Bb]earer +([\w.~+/-]*\d[\w.~+/-]{7,}=*|[\w.~+/-]{24,}=*)"),
    (
        "cookie",
        r"""(?i)\bcookie\\?["']?\]?[ \t]*[:=][ \t]*\[?\\?["']?"""
        r"""([\w.%-]+=(?:"[^\s";]+"|[^\s"'\\;]+)(?:; ?[\w.%-]+=(?:"[^\s";]+"|[^\s"'\\;]*))*)""",
    ),
    (
        "command-password",
        r"""\s(?:-u ?|--(?:proxy-)?user[ =])['"]?[A-Za-z_][\w.@-]*:([^\s'"/][^\s'"]*)""",
    ),
    ("command-password", rf"\b(?:mysql|mariadb)[\w-]*(?: +[^\s|;&]+){{0,12}}? +-p{_ARGUMENT}"),
    (
        "command-password",
        rf"\b(?:sshpass|(?:docker|podman|az) login(?: \S+){{0,6}}?) -p ?{_ARGUMENT}",
    ),
    ("command-password", rf"\bredis-cli(?: \S+){{0,6}}? -a {_ARGUMENT}"),
    ("command-password", r"\b(?:machine \S+\s+)login \S+\s+password (\S+)"),
    ("sql-password", r"(?i:identified (?:with \w+ )?by|with password)\s+'([^'\n]+)'"),
    ("sql-password", r"\s(?:PASSWORD|(?:login|encrypted) password) '([^'\n]+)'"),
]

# How the name of a secret ends. A bare `key` or `pass` is too often something else.
SECRET_NAME = (
    r"(?i:pass(?:word|wd|phrase|code)|pwd|[_.-](?:pass|pw|pat|auth)|secret|token|credentials?"
    r"|(?:api|access|secret|private|signing|encryption|master|account|auth|app|client|license"
    r"|subscription|service|session|shared|hmac|jwt|admin|deploy)[_. -]?key(?:[_-](?:base|data))?"
    r"|session[_-]?id)"
    r"(?:_?[0-9]|_(?i:prod|production|live|staging|dev|old|new|b64|base64|value|confirm(?:ation)?)|Value)?"
    r"""|["']auth|[a-z]Pass|\bpass|[A-Z0-9]_KEY"""
)
