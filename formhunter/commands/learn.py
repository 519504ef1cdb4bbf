"""`formhunter learn`: a topic pack from example sites."""

import argparse
import os
import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from formhunter import command
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_line, print_table
from formhunter.common.text import squash, words

if TYPE_CHECKING:
    from formhunter.learn import LearnedTopic, WordNet
    from formhunter.topics import Topic


_DEBIAN_WORDNET = Path("/usr/share/wordnet")
_PACK_FILES = ("topic.toml", "seeds.txt")
_LONGEST_NAME = 60
_ENOUGH_SITES = 3


class Command(command.Command):
    """Visits the example sites, and writes what they share as a topic pack."""

    usage = "TOPIC --seeds FILE [options]"
    summary = "Learn a new topic from example sites, and write its topic pack"
    example = "learn Wine --seeds wine-shops.txt"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--seeds", metavar="FILE", help="the example sites: a file, or URLs with commas")
        add("--output", metavar="DIR", help="the pack's folder (default: topics/TOPIC)")
        add("--theta", metavar="X", default="0.5", help="share of sites that makes a field common")
        add("--wordnet", metavar="DIR", help="WordNet's database folder, or 'none'")
        add("--depth", metavar="N", default="3", help="links to follow from a seed (default: 3)")
        add("--limit", metavar="N", default="100", help="pages to read of a site (default: 100)")
        add("--force", action="store_true", help="replace the pack if there is one")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.learn import learn_topic, topic_text
        from formhunter.spiders.examples import Survey, run_survey
        from formhunter.topics import Topic, known_topics, load_topic
        from formhunter.topics.packs import OWN_TOPICS

        name, theta = _name(args), _theta(opts.theta)
        if not opts.seeds:
            raise InputError("name the example sites with --seeds FILE")
        folder = Path(os.path.expanduser(opts.output or OWN_TOPICS / "-".join(words(name))))  # noqa: PTH111
        _check_free(folder, force=opts.force)
        known = known_topics(besides=folder)
        is_own = folder.resolve().parent == OWN_TOPICS.resolve()
        twin = next((each for each in known if words(each.name) == words(name)), None)
        if is_own and twin and Path(str(twin.folder)).parent == OWN_TOPICS.absolute():
            raise InputError(f"{twin.folder} is {name} already: name it with --output")
        wordnet = _wordnet(opts.wordnet)
        survey = Survey(Topic(name, query_words={"en": (name.lower(),)}), known)
        self._show_progress()
        run_survey(self.settings, survey, seeds=opts.seeds, depth=opts.depth, limit=opts.limit)
        examples = list(survey.examples.values())
        learned = learn_topic(name, examples, theta=theta, known=known, wordnet=wordnet)
        seeds = [url for site in learned.sites for url in survey.seeds[site]]
        lines = ["# The sites that the topic was learned from. Add others, one a line."]
        # The practice sites are up only while a crawl of `demo` runs.
        lines += ["demo"] if opts.seeds == "demo" else seeds
        _check_free(folder, force=opts.force)
        _write(folder, {"topic.toml": topic_text(learned), "seeds.txt": "\n".join(lines) + "\n"})
        _report(learned, sorted(survey.examples.keys() - set(learned.sites)))
        print_line(f"Topic pack: {folder}")
        self._spread(load_topic(str(folder)), known, survey.forms)
        topic = shlex.quote(name if is_own else str(folder.absolute()))
        print_line(f"Find more sources: formhunter crawl forms -a topic={topic} -a seeds=FILE")

    def _spread(self, topic: "Topic", known: "Sequence[Topic]", examples: set[str]) -> None:
        """Give the topic to the catalogue's sources that are on it, if there is a catalogue."""
        from formhunter.catalog.database import NoCatalogError
        from formhunter.catalog.opening import open_catalog
        from formhunter.correct.new_topic import spread_topic

        with suppress(NoCatalogError), open_catalog(self.settings) as catalog:
            ids = [each.id for each in spread_topic(catalog, topic, known, examples)]
            print_line(f"Stored sources that are on {topic.name}: {', '.join(ids) or 'none'}")

    def _show_progress(self) -> None:
        from formhunter.extensions.console import use_console

        settings = self.settings
        if not settings["LOG_FILE"] and (settings.getpriority("LOG_LEVEL") or 0) < 40:
            use_console(settings)


def _name(args: list[str]) -> str:
    name = squash(args[0]) if len(args) == 1 else ""
    if not words(name) or not name.isprintable() or len(name) > _LONGEST_NAME:
        raise InputError(f"give one topic name of up to {_LONGEST_NAME} characters, such as Wine")
    return name


def _theta(text: str) -> float:
    try:
        if 0 < (theta := float(text)) <= 1:
            return theta
    except ValueError:
        pass
    raise InputError(f"--theta takes a share above 0 and up to 1, such as 0.5, not {text}")


def _wordnet(option: str | None) -> "WordNet":
    from formhunter.learn import WordNet

    if option == "none":
        return WordNet()
    if named := option or os.environ.get("WNSEARCHDIR"):
        return WordNet(Path(named))
    if (_DEBIAN_WORDNET / "index.noun").is_file():
        return WordNet(_DEBIAN_WORDNET)
    command.report_error("no WordNet, so fewer synonyms: install wordnet-base or use --wordnet DIR")
    return WordNet()


def _check_free(folder: Path, *, force: bool) -> None:
    for path in (folder / name for name in _PACK_FILES):
        if os.path.lexists(path) and not force:
            raise InputError(f"{path} exists: replace it with --force, or choose another --output")
    nearest = next(each for each in (folder, *folder.absolute().parents) if os.path.lexists(each))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"cannot write in {folder}: {nearest} is not a writable folder")


def _write(folder: Path, texts: Mapping[str, str]) -> None:
    """Write the files, and put them in place only when all are whole.

    A full disk must not leave half a file in place of a pack.
    """
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in texts.items():
            (folder / f".{name}.new").write_text(text, encoding="utf-8")
        for name in texts:
            (folder / f".{name}.new").replace(folder / name)
    except OSError as error:
        raise InputError(f"cannot write in {folder}: {error.strerror}") from None


def _report(learned: "LearnedTopic", unused: list[str]) -> None:
    topic, count = learned.topic, len(learned.sites)
    print_table(
        ("field", "type", "common", "values"),
        (
            (each.name, each.type, "yes" if each.is_common else "", ", ".join(each.values[:3]))
            for each in topic.fields
        ),
    )
    print_line()
    print_line(f"Learned {topic.name} from {count} site{'s' * (count > 1)}.")
    if unused:
        print_line(f"No source to learn from: {', '.join(unused)}")
    if count < _ENOUGH_SITES:
        print_line(
            f"Too few to tell the topic's words from a site's own: {_ENOUGH_SITES} do better."
        )
    if learned.unrecognised:
        sites = ", ".join(learned.unrecognised)
        print_line(f"The topic does not yet fit {sites}: add terms to vocabulary.core.")
