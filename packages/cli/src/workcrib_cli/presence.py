"""How `workcrib dashboard` finds the user's running launcher.

Once a launcher has ended, another user's program may take its port, and must not be handed the
token. So a launcher proves that it knows the key which it left in the home.
"""

import hmac
import json
import secrets
from collections.abc import Mapping
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from workcrib_core.files import write_atomically

_FILE = "launcher.json"
_KEY = secrets.token_hex(32)


def _proof(key: str, challenge: str) -> str:
    return hmac.new(key.encode(), challenge.encode(), "sha256").hexdigest()


def announce(home: Path, address: str) -> None:
    with suppress(OSError):  # a replica's home may be read-only
        record = json.dumps({"address": address, "key": _KEY})
        write_atomically(home / _FILE, record.encode(), mode=0o600)


def answer(query: Mapping[str, str]) -> dict[str, str]:
    return {"proof": _proof(_KEY, query["challenge"])} if "challenge" in query else {}


def find(home: Path) -> str | None:
    """The address of the launcher that was started last, if it still runs."""
    challenge = secrets.token_hex(16)
    with suppress(OSError, HTTPException, ValueError):
        record = json.loads((home / _FILE).read_bytes())
        address: str = record["address"]
        with closing(HTTPConnection(address.removeprefix("http://"), timeout=10)) as connection:
            connection.request("GET", f"/health?challenge={challenge}")
            if _proof(record["key"], challenge).encode() in connection.getresponse().read(65_536):
                return address
    return None
