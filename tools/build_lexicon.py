#!/usr/bin/env python3
"""Build spiders_data/words/lexicon.json from the translations of open-source web applications.

    python tools/build_lexicon.py FOLDER

It downloads the packages that lexicon.toml names into FOLDER, unless they are there, and runs
nothing of them. The Debian packages need `apt-get` and `dpkg-deb`.
"""

import gettext
import io
import json
import re
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, product
from pathlib import Path, PurePosixPath

from formhunter.common.text import is_unspaced, words

HERE = Path(__file__).parent
PLAN = tomllib.loads((HERE / "lexicon.toml").read_text(encoding="utf-8"))
OUTPUT = HERE.parent / "spiders_data" / "words" / "lexicon.json"
LIST_OF = {word: name for name, listed in PLAN["lists"].items() for word in listed}

LONGEST_MESSAGE = 8
LEAST_MESSAGES = 2
LEAST_SHARE = 0.5
"""Of a word's uses in all languages, so that a word that means two things is left out."""
LEAST_SHARE_UNSPACED = 0.6
LEAST_CAPTION = 6
LEAST_AFFINITY = 0.005

_MARKUP = re.compile(r"<[^>]*>|%\(\w+\)\w|%(?:\d\$)?\w|\$\d|\$?\{+[^{}]*\}+|&\w+;|\[\[|\]\]")
_LANGUAGE = re.compile(r"([a-z]{2})(?:[_-](?:[A-Z]{2}|br|[Hh]an[st]))?")
_READING = ("search", "filters", "show")
_BEFORE_A_VERB = frozenset({"to", "and", "or", "can", "please", "not", "t"})

Words = tuple[str, ...]
Message = tuple[Words, Words]
"""An English message and its translation."""


def download(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    subprocess.run(
        [*pip, "--python-version=3.13", *PLAN["packages"]["pypi"]], cwd=folder, check=True
    )
    subprocess.run(["apt-get", "download", *PLAN["packages"]["debian"]], cwd=folder, check=True)


def files_in(package: Path) -> Iterator[tuple[PurePosixPath, bytes]]:
    """The files of a wheel or a Debian package that may be translations."""
    wanted = re.compile(r"\.mo$|/i18n/[\w-]+\.json$")
    if package.suffix == ".whl":
        with zipfile.ZipFile(package) as wheel:
            for name in filter(wanted.search, wheel.namelist()):
                yield PurePosixPath(name), wheel.read(name)
        return
    packed = subprocess.run(
        ["dpkg-deb", "--fsys-tarfile", package], capture_output=True, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(packed.stdout)) as archive:
        for member in archive:
            if member.isfile() and wanted.search(member.name):
                yield PurePosixPath(member.name), archive.extractfile(member).read()


def language_of(path: PurePosixPath) -> str | None:
    code = path.parts[-3] if "LC_MESSAGES" in path.parts else path.stem
    match = _LANGUAGE.fullmatch(code.removeprefix("admin-").removeprefix("network-"))
    return match[1] if match and match[1] in PLAN["languages"] else None


def translations_in(package: Path) -> Iterator[tuple[str, str, str]]:
    """Each translation as its language, the English text and the translated text."""
    files = dict(files_in(package))
    for path, content in files.items():
        if not (language := language_of(path)):
            continue
        if path.suffix == ".json":
            english = json.loads(files.get(path.with_name("en.json"), "{}"))
            pairs = [(english.get(key), text) for key, text in json.loads(content).items()]
        else:
            try:
                pairs = list(gettext.GNUTranslations(io.BytesIO(content))._catalog.items())
            except (OSError, ValueError, IndexError):
                continue  # a catalogue with a faulty header
        for source, text in pairs:
            if isinstance(source, str) and isinstance(text, str) and "_" not in source:
                yield language, source.rpartition("\x04")[2], text


def read_messages(packages: Iterable[Path]) -> dict[str, Counter[Message]]:
    """By language, the short messages, each with the number of applications that have it."""
    messages: dict[str, Counter[Message]] = defaultdict(Counter)
    for package in packages:
        found = set()
        for language, source, text in translations_in(package):
            if len(source) < 120:
                english, translated = _words(source), _words(text)
                if translated and english != translated and 0 < len(english) <= LONGEST_MESSAGE:
                    found.add((language, (english, translated)))
        for language, message in found:
            messages[language][message] += 1
    return messages


def _words(text: str) -> Words:
    plain = re.sub(r"(?i)\be-mail", "email", _MARKUP.sub(" ", text))
    return tuple(word for word in words(plain) if not word.isdigit())


def align(messages: Counter[Message]) -> Iterator[tuple[str, str, Message]]:
    """Pair each message's words with its translation's, those that most often meet first."""
    together: Counter[tuple[str, str]] = Counter()
    in_english: Counter[str] = Counter()
    in_translation: Counter[str] = Counter()
    for english, translated in messages:
        in_english.update(set(english))
        in_translation.update(set(translated))
        together.update(product(set(english), set(translated)))
    for message in messages:
        english, translated = map(set, message)
        if english.isdisjoint(LIST_OF):
            continue
        affinities = [
            (
                together[source, word] ** 2 / (in_english[source] * in_translation[word]),
                source,
                word,
            )
            for source, word in product(english, translated)
        ]
        is_whole = len(english) == len(translated) == 1
        # With fewer words, a translation may hold a compound: "Anzeigename" is not "show".
        may_be_compound = len(translated) < len(english)
        for affinity, source, word in sorted(affinities, reverse=True):
            if source in english and word in translated:
                english.remove(source)
                translated.remove(word)
                least = LEAST_AFFINITY * (10 if may_be_compound else 1)
                if source in LIST_OF and (is_whole or affinity >= least):
                    yield source, word, message


def is_verb_in(english: Words, word: str) -> bool:
    """Whether "search" is a verb in a message such as "Search users", and not in "Save search"."""
    at = english.index(word)
    following = english[at + 1 : at + 2]
    if following and LIST_OF.get(following[0]) in ("results", "keywords", "harmless"):
        return following[0] in ("the", "a", "in", "by")
    return english[at - 1] in _BEFORE_A_VERB if at else bool(following)


def spaced_words(messages: dict[str, Counter[Message]]) -> dict[str, set[str]]:
    """The lists' words in the scripts that put spaces between words."""
    uses: Counter[str] = Counter()
    meanings: Counter[tuple[str, str]] = Counter()
    places: dict[str, Counter[str]] = defaultdict(Counter)
    english_words: Counter[str] = Counter()
    for language, known in messages.items():
        for (english, translated), number in known.items():
            uses.update(dict.fromkeys(translated, number))
            english_words.update(english if language == "de" else ())
        for source, word, message in align(known):
            meanings[LIST_OF[source], word] += known[message]
            if LIST_OF[source] in _READING and len(message[0]) > 1:
                is_verb = LIST_OF[source] == "show" or is_verb_in(message[0], source)
                if language not in PLAN["verb_last"]:
                    places[word]["first"] += 1
                else:
                    places[word]["last" if is_verb and message[1][-1] == word else "object"] += 1
    lists = defaultdict(set)
    for (name, word), number in meanings.items():
        is_foreign = (
            english_words[word] < LEAST_MESSAGES and len(word) > 1 and not is_unspaced(word)
        )
        if is_foreign and number >= max(LEAST_MESSAGES, LEAST_SHARE * uses[word]):
            lists[name].add(word)
            for place, seen in places[word].most_common(name in _READING):
                if place != "object" and seen >= LEAST_SHARE * places[word].total():
                    lists[f"{place}_verbs"].add(word)
    return lists


def unspaced_words(messages: dict[str, Counter[Message]]) -> dict[str, set[str]]:
    """In Chinese, Japanese, Korean and Thai, a word is what a one-word message is translated to."""
    texts = [
        (english, "".join(translated))
        for known in messages.values()
        for english, translated in known
        if is_unspaced("".join(translated))
    ]
    candidates = {
        (LIST_OF[english[0]], text)
        for english, text in texts
        if len(english) == 1 and english[0] in LIST_OF and len(text) > 1 and len(words(text)) == 1
    }
    lists = defaultdict(set)
    for name, word in candidates:
        sources = [english for english, text in texts if word in text]
        number = sum(name in map(LIST_OF.get, english) for english in sources)
        if number >= max(LEAST_MESSAGES, LEAST_SHARE_UNSPACED * len(sources)):
            lists[name].add(word)
    return lists


def whole_captions(messages: dict[str, Counter[Message]]) -> dict[str, set[str]]:
    lists = defaultdict(set)
    for name, captions in PLAN["captions"].items():
        lists[name].update(captions)
        for english, translated in chain.from_iterable(messages.values()):
            # One word alone, such as the Finnish for "more", may also mean "add".
            if " ".join(english) in captions and len("".join(translated).encode()) > LEAST_CAPTION:
                lists[name].add(" ".join(translated))
    return lists


def build(messages: dict[str, Counter[Message]]) -> dict[str, str]:
    """Each list's entries, parted by commas."""
    found = [
        PLAN["lists"],
        spaced_words(messages),
        unspaced_words(messages),
        whole_captions(messages),
    ]
    return {
        name: ",".join(sorted({entry for lists in found for entry in lists.get(name, ())}))
        for name in sorted(set().union(*found))
    }


def main(folder: Path) -> None:
    if not any(folder.glob("*.whl")):
        download(folder)
    messages = read_messages(sorted([*folder.glob("*.whl"), *folder.glob("*.deb")]))
    lexicon = build(messages)
    OUTPUT.write_text(json.dumps(lexicon, ensure_ascii=False, indent=0) + "\n", encoding="utf-8")
    size = sum(len(listed.split(",")) for listed in lexicon.values())
    print(f"{size} words from {sum(map(len, messages.values()))} messages")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
