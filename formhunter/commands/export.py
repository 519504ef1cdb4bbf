"""The `export` command."""

import argparse
import os
from collections.abc import Mapping
from pathlib import Path

from formhunter import command
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_line, print_table

FORMATS = ("opensearch", "searxng")


class Command(command.Command):
    usage = "[options]"
    summary = "Write the sources as OpenSearch descriptions and SearXNG engines"
    example = "export --topic Book --format searxng"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--topic", help="only the sources on this topic")
        parser.add_argument("--format", help="opensearch or searxng (default: both)")
        parser.add_argument(
            "--output", metavar="DIR", default="output/export", help="default: %(default)s"
        )

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        from formhunter.catalog.opening import open_catalog, topic_name
        from formhunter.recipes.exports.model import ExportableSource
        from formhunter.recipes.exports.opensearch import export_opensearch
        from formhunter.recipes.exports.searxng import export_searxng

        if args:
            raise InputError(f"export takes no argument; for one topic, use --topic {args[0]}")
        formats = FORMATS if opts.format is None else (opts.format.strip().lower(),)
        if formats[0] not in FORMATS:
            raise InputError(f"unknown format {opts.format}; use {' or '.join(FORMATS)}")
        with open_catalog(self.settings) as catalog:
            sources = catalog.sources(opts.topic and topic_name(catalog, opts.topic))
        if not sources:
            print_line(f"No sources{f' on {opts.topic}' if opts.topic else ''} in {catalog.name}")
            return
        candidates = [
            ExportableSource(
                each.id,
                each.action,
                each.topic,
                each.recipe,
                each.status == "dead",
                each.corrections.name,
            )
            for each in sources
        ]
        writers = {"opensearch": export_opensearch, "searxng": export_searxng}
        exports = {name: writers[name](candidates) for name in formats}
        output = Path(opts.output)
        try:
            _replace({output / name: export.files for name, export in exports.items()})
        except OSError as error:
            raise InputError(f"cannot write to {output}: {error.strerror}") from error
        actions = {each.id: each.action for each in sources}
        for name, export in exports.items():
            print_line(
                f"{name}: {len(export.written)} of {len(sources)} sources in {output / name}"
            )
            notes = {"left out": export.left_out, "switched off": export.doubts}
            rows = [
                (source, actions[source], f"{outcome}: {why}")
                for outcome, reasons in notes.items()
                for source, why in reasons.items()
            ]
            if rows:
                print_table(("id", "source", "note"), rows)


def _replace(folders: Mapping[Path, Mapping[str, str]]) -> None:
    """Put these files in place of an earlier export's. If another's is in the way, do nothing."""
    from formhunter.recipes.exports.model import with_checksum_footer

    wanted = {
        folder / name: text for folder, files in folders.items() for name, text in files.items()
    }
    earlier = {path for folder in folders for path in folder.glob("*.[xy]ml") if _is_ours(path)}
    for path in wanted:
        if path not in earlier and os.path.lexists(path):
            raise InputError(
                f"{path} is not as an export left it: move it, or use another --output"
            )
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
    for path, text in wanted.items():
        draft = path.with_name(f".{path.name}.{os.getpid()}")
        try:
            draft.write_bytes(with_checksum_footer(path.name, text))
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    for path in earlier - wanted.keys():
        path.unlink()


def _is_ours(path: Path) -> bool:
    from formhunter.recipes.exports.model import has_checksum_footer

    return (
        path.is_file()
        and not path.is_symlink()
        and has_checksum_footer(path.name, path.read_bytes())
    )
