"""English as a software team speaks it: stems, stop words and the thesaurus."""

import re
import tomllib
from collections import defaultdict
from functools import cache, lru_cache
from importlib.resources import files

from workcrib_core import words

Phrase = tuple[str, ...]  # of stems

# What a match counts for, beside 1 for the user's own word.
_PLAINEST, _SIBLING = 0.9, 0.5


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """The same for all forms of a word. It need not be a word itself."""
    shorter = [form for form in words.other_forms(word) if len(form) < len(word)]
    if shorter:
        return stem(min(shorter, key=lambda form: (len(form), form)))
    return re.sub(r"(?<=...)e$|(?<=..(.))\1$", "", re.sub(r"(?<=..)y$", "i", word))


class Vocabulary:
    def __init__(self, stop_words: str, question_words: str, concepts: dict[str, str]) -> None:
        self.question_words = frozenset(question_words.split())
        self.stop_words = frozenset(stop_words.split())
        self.spellings = {*self.stop_words, *words.terms(" ".join([*concepts, *concepts.values()]))}
        self.related: dict[Phrase, dict[str, float]] = defaultdict(dict)
        for plainest, others in concepts.items():
            sayings = [words.terms(each) for each in [plainest, *others.split(",")]]
            weights = {stem(first): _SIBLING for first, *rest in sayings if not rest}
            weights[stem(plainest)] = _PLAINEST
            for saying in sayings:
                known = self.related[tuple(map(stem, saying))]
                known |= {term: max(weight, known.get(term, 0)) for term, weight in weights.items()}
        self._longest = max(map(len, self.related))

    def stems(self, text: str) -> list[str]:
        return [stem(word) for word in words.terms(text) if word not in self.stop_words]

    def asks(self, said: list[str]) -> bool:
        return not self.question_words.isdisjoint(said[:1])

    def meanings(self, said: list[str]) -> list[dict[str, float]]:
        """For each word and known phrase, the stems that may stand for it, with their weights."""
        stems = tuple(map(stem, said))
        found: dict[Phrase, dict[str, float]] = {}
        for start, word in enumerate(said):
            for end in range(start + 1, min(start + self._longest, len(said)) + 1):
                if (phrase := stems[start:end]) in self.related:
                    found[phrase] = self.related[phrase]
            if word not in self.stop_words:
                alone = (stems[start],)
                found[alone] = found.get(alone, {}) | {stems[start]: 1}
        return list(found.values())


@cache
def english() -> Vocabulary:
    text = files("workcrib_cli").joinpath("thesaurus.toml").read_text(encoding="utf-8")
    return Vocabulary(**tomllib.loads(text))
