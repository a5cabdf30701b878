"""Users' words in a Markdown report."""

import re


def text(words: str) -> str:
    """Kept from becoming headings, links, HTML or an open code block."""
    inline = re.sub(r"[\\`<\[]|~(?=~~)", r"\\\g<0>", "\n".join(words.strip().splitlines()))
    return re.sub(r"(?m)^([ \t>*+\d.)-]*?)(#|[=-]+ *$)", r"\1\\\2", inline)


def line(words: str) -> str:
    """As `text`, on one line and with no emphasis, so that it fits inside other markup."""
    return re.sub(r"\*|(?<!\w)_|_(?!\w)", r"\\\g<0>", text(" ".join(words.split())))
