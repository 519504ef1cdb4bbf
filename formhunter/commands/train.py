"""`formhunter train`: the pre-query models, from labelled forms."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from formhunter import command
from formhunter.common.errors import InputError
from formhunter.common.terminal import print_json, print_line, print_table


class Command(command.Command):
    """Trains the models, cross-validates them by site, and saves them."""

    usage = "FOLDER... [options]"
    summary = "Train the pre-query classifiers on labelled forms"
    example = "train saved-pages --labels labels.csv --output models"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--output", default="models", metavar="DIR", help="default: models")
        parser.add_argument(
            "--labels",
            action="append",
            default=[],
            metavar="FILE",
            help="CSV or JSON lines of page, form and type; the pages are in the first FOLDER",
        )
        parser.add_argument(
            "--folds", type=int, default=5, help="of the cross-validation; 0 skips it"
        )
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def execute(self, args: list[str], opts: argparse.Namespace) -> None:
        if not args:
            raise InputError("name a folder of labelled pages")
        if opts.folds < 0 or opts.folds == 1:
            raise InputError("--folds must be 0, or from 2 up")
        if find_spec("sklearn") is None:
            raise InputError("training needs scikit-learn: pip install 'formhunter[train]'")
        from formhunter.prequery.corpus import read_labelled
        from formhunter.prequery.training import cross_validate, save_models, train

        labelled = read_labelled(Path(args[0]), [Path(each) for each in opts.labels])
        for folder in args[1:]:
            labelled += read_labelled(Path(folder))
        sites = len({example.site for example in labelled})
        models = train(labelled)
        folds = min(opts.folds, sites) if sites > 1 else 0
        measures = cross_validate(labelled, folds) if folds else {}
        save_models(models, Path(opts.output))
        if opts.json:
            print_json({"forms": len(labelled), "sites": sites, "folds": folds, **measures})
            return
        print_line(f"Forms: {len(labelled)}. Sites: {sites}.")
        if measures:
            print_line(f"Cross-validation in {folds} folds, grouped by site, with the gate on:")
            rows = [
                (name, *("n/a" if v is None else v for v in values.values()))
                for name, values in measures.items()
            ]
            print_table(("classifier", *measures["combined"]), rows)
        elif opts.folds:
            print_line("Cross-validation needs two sites or more: see the url and site columns.")
        print_line(f"Saved. Use the models with -s FORMHUNTER_MODELS={opts.output}")
