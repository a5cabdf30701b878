"""Masks a password that a comment gives in plain words, which only its sentence betrays."""

import re

from workcrib_core.secrets import MASK

_CREDENTIAL = re.compile(
    r"(?i)(?<![a-z])(?:pass(?:word|wd|phrase|code)?|pwd?|pin|secret|token|(?:api)?key|cred(?:ential)?"
    r"|login)s?(?![a-z])"
)
_LEADS_TO_VALUE = re.compile(
    r"(?i)(?:[:=](?!//)|\s(?:[-/\u2013\u2014]|->)(?=\s)|\s(?=[\"'`]|\(\S+\)\W*$)"
    r"|\b(?:is|are|was|were|set to|changed to|defaults to|previously|formerly)\b:?)[ \t]*"
)
_LAST_WORD = re.compile(r"[ \t]*+(?<=[ \t#])(\S++)\s*+")
_LONGEST_LABEL = 5  # words, with the # and the value
# What follows `is` or a colon when the comment describes a secret and does not give it.
_DESCRIBES = re.compile(
    r"""(?ix)[("'`]?(?:https?://|openssl\b|\d+\ (?:char|byte|bit|digit|day|hour|min)|(?:
    a|an|the|your|any|not|no|only|also|in|on|at|for|from|to|by|if|see|ask|get|use|run|keep|must|do
    |required|optional|needed|used|set|unset|empty|blank|missing|stored|kept|found|shared|sent|valid
    |automatically|generated?|rotated?|deprecated|unused|ignored|enabled|disabled|here|below|above|todo|fixme
    |settings?|config(?:uration)?|options?|auth(?:entication)?|reset|policy|hashing|length|expiry
    |expiration|lifetime|prefix|path|file|page|url|id|management|storage|rotation|signing
    )(?![\w@!#$%^&*+-]))"""
)


def without_passwords(comment: str, *, of_secret: bool) -> str:
    """One comment, cut where it starts to give a value. `of_secret`: it ends a secret's line."""
    named = _CREDENTIAL.search(comment)
    if not (named or of_secret):
        return comment
    subject_end = comment.index("#") + 1 if of_secret or not named else named.end()
    starts = [found.end() for found in _LEADS_TO_VALUE.finditer(comment, subject_end)]
    # `old password plum` is a label with a value, and a longer comment is a sentence.
    is_short = named and len(comment.split()) <= _LONGEST_LABEL
    for end in (subject_end * of_secret, named.end() if named and is_short else 0):
        if end and (lone := _LAST_WORD.fullmatch(comment, end)):
            starts.append(lone.start(1))
    for start in sorted(starts):
        rest = comment[start:].rstrip()
        is_label = _CREDENTIAL.fullmatch(rest.rstrip(":."))
        if re.search(r"\w", rest) and not is_label and not _DESCRIBES.match(rest):
            return comment[:start] + MASK
    return comment
