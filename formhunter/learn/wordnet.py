"""The nouns of a WordNet 3 database folder, in the format of its wndb(5) manual."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from formhunter.common.errors import InputError
from formhunter.common.text import words

_DOMINANT = 0.6
_FREQUENT = 25
_GENERATIONS = 3
_PLACES, _PEOPLE = 15, 18  # numbers of lexicographer files


@dataclass(frozen=True, slots=True)
class _Sense:
    offset: int
    file: int
    lemmas: tuple[str, ...]
    narrower: tuple[int, ...]
    is_name: bool
    definition: frozenset[str]


class WordNet:
    """The senses of English nouns. Without a folder, it knows no word."""

    def __init__(self, folder: Path | None = None) -> None:
        """Raises InputError if `folder` cannot be read as a WordNet database."""
        self._data = b""
        self._offsets: dict[str, list[int]] = {}
        self._uses: Counter[str] = Counter()
        self._sense_uses: dict[str, Counter[int]] = defaultdict(Counter)
        if folder is None:
            return
        try:
            self._read(folder)
        except OSError as error:
            raise InputError(f"cannot read WordNet's {error.filename}: {error.strerror}") from None
        except (ValueError, IndexError):
            raise InputError(f"{folder} does not hold a WordNet 3 database") from None

    def synonyms(self, noun: str, topic_words: Collection[str]) -> list[str]:
        """The words that mostly mean what `noun` surely means here."""
        senses = self._senses(noun)
        on_topic = (sense for sense in senses[:3] if not sense.definition.isdisjoint(topic_words))
        sense = next(on_topic, None) or self._usual_sense(noun)
        if sense is None:
            return []
        lemmas = (lemma for lemma in sense.lemmas if noun not in words(lemma) and len(lemma) > 2)
        return [lemma for lemma in lemmas if lemma != noun and self._usual_sense(lemma) == sense]

    def narrower(self, noun: str, seen: Collection[str]) -> dict[str, list[str]]:
        """The kinds of `noun` and their own kinds, in the sense of which most were `seen`."""
        trees = [
            {kind.lemmas[0]: self._kinds(kind) for kind in map(self._sense, sense.narrower)}
            for sense in self._senses(noun)
        ]

        def support(tree: dict[str, list[str]]) -> int:
            return len({term for terms in tree.values() for term in terms if term in seen})

        best = max(trees, key=support, default={})
        return best if support(best) >= 2 else {}

    def is_about(self, noun: str, topic_words: Collection[str]) -> bool:
        """Whether its first sense is defined by the topic, as a winery is by wine."""
        first = (sense for sense in self._senses(noun)[:1] if not sense.is_name)
        return any(not sense.definition.isdisjoint(topic_words) for sense in first)

    def is_frequent(self, word: str) -> bool:
        return self._uses[word] >= _FREQUENT

    def is_place(self, noun: str) -> bool:
        return any(sense.file == _PLACES for sense in self._senses(noun)[:1])

    def is_person(self, noun: str) -> bool:
        sense = self._usual_sense(noun)
        return sense is not None and sense.file == _PEOPLE

    def _read(self, folder: Path) -> None:
        self._data = (folder / "data.noun").read_bytes()
        for line in (folder / "index.noun").read_text(encoding="utf-8").splitlines():
            if not line.startswith(" "):
                parts = line.split()
                self._offsets[parts[0].replace("_", " ")] = list(map(int, parts[-int(parts[2]) :]))
        if (counts := folder / "cntlist.rev").is_file():
            for line in counts.read_text(encoding="utf-8").splitlines():
                key, number, uses = line.split()
                lemma, _, kind = key.replace("_", " ").partition("%")
                self._uses[lemma] += int(uses)
                if kind.startswith("1"):
                    self._sense_uses[lemma][int(number)] += int(uses)

    def _usual_sense(self, noun: str) -> _Sense | None:
        offsets, uses = self._offsets.get(noun, []), self._sense_uses.get(noun, Counter())
        is_clear = len(offsets) == 1 or uses[1] > _DOMINANT * (uses.total() + 1)
        return self._sense(offsets[0]) if offsets and is_clear else None

    def _kinds(self, sense: _Sense) -> list[str]:
        """Its words and those below it, less the ones that mostly mean something else."""
        found, generation = [], [sense]
        for _ in range(_GENERATIONS):
            found += [
                lemma
                for each in generation
                for lemma in each.lemmas
                if (self._usual_sense(lemma) or each) == each and not self.is_frequent(lemma)
            ]
            generation = [self._sense(offset) for each in generation for offset in each.narrower]
        return list(dict.fromkeys(found))

    def _senses(self, noun: str) -> list[_Sense]:
        return [self._sense(offset) for offset in self._offsets.get(noun, ())]

    def _sense(self, offset: int) -> _Sense:
        line = self._data[offset : self._data.find(b"\n", offset)].decode(errors="replace")
        if not line.startswith(f"{offset:08} "):
            raise InputError("WordNet's index.noun and data.noun do not belong together")
        head, _, gloss = line.partition("|")
        parts = head.split()
        end = 4 + 2 * int(parts[3], 16)
        pointers = list(zip(parts[end + 1 :: 4], parts[end + 2 :: 4], strict=True))
        return _Sense(
            offset=offset,
            file=int(parts[1]),
            lemmas=tuple(lemma.replace("_", " ").lower() for lemma in parts[4:end:2]),
            narrower=tuple(int(target) for symbol, target in pointers if symbol == "~"),
            is_name=any(symbol == "@i" for symbol, _ in pointers),
            definition=frozenset(words(gloss.partition('"')[0])),
        )
