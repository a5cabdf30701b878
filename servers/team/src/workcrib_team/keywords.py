"""What a short text is about: its words, stemmed, less those that could stand in any text."""

import re
from collections.abc import Mapping
from functools import lru_cache

import snowballstemmer  # type: ignore[import-untyped]

_GRAMMAR = """a about after again all also am an and any are aren as at be because been before being
between both but by can cannot could couldn did didn do does doesn don done down during each even
ever every few for from get got had has hasn have haven he her his how i if in into is isn it its
just ll me might most much must my no nobody not nothing now of off on once one only or other our
out over re same she should since so some such than that the their them then there these they this
those through to too under until up us ve very was wasn we were weren what when where which while
who why will with without won would yet you your
auf das dem den der die ein eine für ist mit nicht noch sind und von wir zu
au avec des du est et la le les nous pas pour sur trop un une
con da de del di el en las los muy na não non para por que se una"""
# The words that blockers and retro items have in common, whatever their subject.
_TALK = """always bad best better blocked blocker blocking continue day fast felt go good great
hard issue keep lack last late less like little long lot love make many more need never new next
nice often people please poor problem quick really slow sprint start still stop stuck take team
thing time today took try use wait want way week well went work yesterday"""
_WORD = re.compile(r"[^\W\d_]\w+")


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    stem: str = snowballstemmer.stemmer("english").stemWord(word)
    return stem


_COMMON = {_stem(word) for word in f"{_GRAMMAR} {_TALK}".split()}


@lru_cache(maxsize=5000)
def keywords(text: str) -> Mapping[str, str]:
    """Each stem with the word that it came from, in the text's order."""
    stems = {_stem(word.casefold()): word for word in _WORD.findall(text)}
    return {stem: word for stem, word in stems.items() if stem not in _COMMON}
