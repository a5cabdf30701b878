"""Which values may be shown. A value is hidden unless a rule here finds it plainly harmless."""

import re
from functools import lru_cache

from workcrib_core.secrets import MASK, is_secret_name, redact

BOOLEANS = frozenset(["true", "false", "yes", "no", "on", "off", "0", "1"])
_WORDS = frozenset(
    """
    development dev production prod staging test testing local enabled disabled none null auto
    trace debug info notice warn warning error critical fatal json text utf-8 utf8 utc localhost
    """.split()  # noqa: SIM905
)
_SECRET_WORD = re.compile(
    r"pass(?!enger|ive)|pwd|secret|token|credential|private|salt|hook"
    r"|(?:key|(?<![a-z])(?:pw|pin|otp|seed|cvv|signature))s?(?![a-z])",
    re.IGNORECASE,
)


def _ending(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{'|'.join(words.split())})S?(?:_?\d)?\Z", re.IGNORECASE)


_QUANTITY = _ending(
    "PORT WORKER THREAD CONCURRENCY REPLICA TIMEOUT INTERVAL DELAY TTL RETRIE ATTEMPT SIZE LIMIT "
    "COUNT LENGTH CONNECTION SECOND MINUTE HOUR DAY _MS _MB _MAX _MIN PUID PGID _UID _GID _DB"
)
# What a name must end in, and what its value must then look like.
_SETTINGS = [
    (_QUANTITY, re.compile(r"\d{1,6}(?:ms|[smhdkg]|[kmg]b)?", re.IGNORECASE)),
    (_ending("VERSION TAG"), re.compile(r"latest|v?\d{1,4}(?:\.\d{1,4}){0,3}(?:-[a-z]{1,10})?")),
    (
        _ending("HOST HOSTNAME DOMAIN _IP ADDR ADDRESS"),
        re.compile(r"(?:\d{1,3}(?:\.\d{1,3}){3}|[a-z]{1,16}(?:[.-][a-z]{1,16})*)(?::\d{1,5})?"),
    ),
    (_ending("TZ TIMEZONE TIME_ZONE"), re.compile(r"[A-Z][a-z]+(?:/[A-Z][A-Za-z_]+){1,2}")),
]
_URL = re.compile(
    r"(?P<scheme>(?:jdbc:)?[a-z][a-z0-9+]{1,24}://)(?P<user>[^\s?#]*@)?"
    r"(?P<host>[A-Za-z0-9_.-]*|\[[0-9a-f:]+\])(?P<port>:\d{1,5})?"
    r"(?P<path>/[^\s?#@]*)?(?P<query>\?[^\s#@]*)?(?P<fragment>#[^\s@]*)?"
)
_PLAIN_PATH = re.compile(r"(?:[/#_.-]++(?:[a-z]{1,12}+|v?\d{1,2}+)?+){0,5}+")
_LONG_RUN = re.compile(r"[A-Za-z0-9]{12,}")
_CHANGE_OF_KIND = re.compile(r"(?=\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z](?![a-z]{2}))")

_LOCATOR = _ending(
    "IMAGE IMG TAG VERSION _VER RELEASE REGISTRY REPO REPOSITORY DIGEST SHA NAME PATH DIR "
    "DIRECTORY FOLDER ROOT HOME LOCATION VOLUME STORAGE DATA FILE NETWORK PORT PROFILE "
    "_IP FLAVOR FLAVOUR VARIANT DISTRO BASE ARCH ENV ENVIRONMENT STAGE PROJECT CHANNEL BRANCH ORG "
    "OWNER PREFIX SUFFIX POLICY RESTART CONTEXT"
)
# Under any other name: a port, a version, or plain words that make a path or an image.
_PLAIN_LOCATOR = re.compile(r"(?=v?\d|.*[/:])(?:(?:v?\d{1,5}+|[a-z]{1,12}+)?+(?:[/:._~-]|\Z))*+")


@lru_cache(maxsize=4096)
def names_a_secret(name: str) -> bool:
    """Eager: PASSWORD_OF_ADMIN does, and TOKEN_TTL does not."""
    return is_secret_name(name) or bool(_SECRET_WORD.search(name) and not _QUANTITY.search(name))


def looks_random(text: str) -> bool:
    runs = _LONG_RUN.findall(text)
    return any(len(run) >= 32 or len(_CHANGE_OF_KIND.findall(run)) >= 3 for run in runs)


def harmless(name: str, value: str) -> str | None:
    """What may be shown of a variable's value, if anything."""
    if not value or value.lower() in BOOLEANS:
        return value
    if len(value) > 2000 or names_a_secret(name):
        return None
    if value.lower() in _WORDS:
        return value
    if url := _URL.fullmatch(value):
        return _masked_url(url)
    plain = any(shape.fullmatch(value) and ending.search(name) for ending, shape in _SETTINGS)
    return value if plain else None


def _masked_url(url: re.Match[str]) -> str | None:
    scheme, user, host, port, path, query, fragment = url.groups("")
    if looks_random(host) or redact(host) != host:
        return None
    path = path if _PLAIN_PATH.fullmatch(path) else f"/{MASK}"
    fragment = fragment if _PLAIN_PATH.fullmatch(fragment) else f"#{MASK}"
    return f"{scheme}{user and MASK + '@'}{host}{port}{path}{query and '?' + MASK}{fragment}"


def may_locate(name: str, value: str) -> bool:
    """Whether a value may be shown as part of an image's name, a port or a path."""
    if not value:
        return True
    if names_a_secret(name) or MASK in value or redact(value) != value:
        return False
    return bool(
        _LOCATOR.search(name) or _PLAIN_LOCATOR.fullmatch(value) or harmless(name, value) == value
    )


def is_inline_secret(name: str, value: str) -> bool:
    """Precise, for findings: whether a literal value under this name is a secret."""
    return (
        is_secret_name(name)
        and not re.search(r"(?i)(?:^|_)(?:allow|use|enable|require|disable|public)_", name)
        and bool(value.strip())
        and value.lower() not in BOOLEANS | {"none", "null", "enabled", "disabled"}
        and not re.match(r"\.{0,2}/|file:|[a-z]+://[^@]*\Z", value)
    )
