#!/usr/bin/env python3
"""Build spiders_data/words/meanings.txt: the subjects and senses of English words.

    pip install huggingface_hub numpy onnxruntime 'tokenizers<1' wordfreq
    python tools/build_meanings.py /usr/share/wordnet

It downloads the model all-MiniLM-L6-v2, and takes about two minutes of CPU.
"""

import re
import sys
from base64 import b64encode
from collections import defaultdict
from itertools import groupby
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer
from wordfreq import get_frequency_dict

from formhunter.common.text import singular, words
from formhunter.crawl.discovery.meanings import BITS

MODEL = "Xenova/all-MiniLM-L6-v2"
OUTPUT = Path(__file__).parent.parent / "spiders_data" / "words" / "meanings.txt"
LEAST_FREQUENCY = 2e-6
LEAST_FREQUENCY_OF_A_NOUN = 1.5e-7
GRAMMAR_FREQUENCY = 4e-4
"""More frequent words say nothing in a definition."""
BATCH = 128

Vectors = NDArray[np.float32]
Definitions = dict[str, list[list[str]]]


def read_definitions(folder: Path, part: str) -> Definitions:
    """For each word, the synonyms and definition of each of its senses, the commonest first."""
    senses = {}
    for line in (folder / f"data.{part}").read_text().splitlines():
        if not line.startswith(" "):
            head, _, gloss = line.partition("|")
            cells = head.split()
            lemmas = cells[4 : 4 + 2 * int(cells[3], 16) : 2]
            senses[cells[0]] = words(" ".join([*lemmas, gloss.partition('"')[0]]))
    lines = (folder / f"index.{part}").read_text().splitlines()
    rows = (line.split() for line in lines if not line.startswith(" "))
    return defaultdict(list, {r[0]: [senses[each] for each in r[-int(r[2]) :]] for r in rows})


def choose_words(frequencies: dict[str, float], nouns: Definitions) -> list[str]:
    found = {
        word
        for word, frequency in frequencies.items()
        if re.fullmatch("[a-z]{3,}", word)
        and frequency >= (LEAST_FREQUENCY_OF_A_NOUN if word in nouns else LEAST_FREQUENCY)
    }
    return sorted(word for word in found if singular(word) == word or singular(word) not in found)


def encode(tokens: list[list[int]]) -> Vectors:
    model = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    vectors = np.zeros((len(tokens), 384), np.float32)
    by_length = sorted(range(len(tokens)), key=lambda row: len(tokens[row]))
    for _, group in groupby(by_length, lambda row: len(tokens[row])):
        rows = list(group)
        for start in range(0, len(rows), BATCH):
            batch = rows[start : start + BATCH]
            ids = np.array([tokens[row] for row in batch])
            inputs = {"attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors[batch] = model.run(None, {"input_ids": ids, **inputs})[0].mean(axis=1)
    return vectors


def centred(vectors: Vectors) -> Vectors:
    """Of length 1, and without what all have in common."""
    return unit(unit(vectors) - unit(vectors).mean(axis=0))


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def to_bits(vectors: Vectors) -> list[bytes]:
    """The signs of the main components, turned so that each tells as much as the others."""
    components = np.linalg.eigh(vectors.T @ vectors)[1][:, -BITS:]
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(BITS, BITS)))[0]
    return [row.tobytes() for row in np.packbits(vectors @ components @ turn > 0, axis=1)]


def main(folder: Path) -> None:
    nouns, verbs = read_definitions(folder, "noun"), read_definitions(folder, "verb")
    frequencies = get_frequency_dict("en")
    chosen = choose_words(frequencies, nouns)
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
    tokenizer.no_padding()
    tokens = [tokenizer.encode(word).ids for word in chosen]
    plain = centred(encode(tokens))
    rows = {word: row for row, word in enumerate(chosen) if frequencies[word] < GRAMMAR_FREQUENCY}
    vectors = plain.copy()
    for row, word in enumerate(chosen):
        defining = {singular(each) for sense in nouns[word][:2] for each in sense} - {word}
        if known := sorted(rows[each] for each in defining if each in rows):
            # The model reads a rare word in pieces, and takes "bookkeeping" for a kind of book.
            weight = 1.5 if len(tokens[row]) > 3 else 0.6
            vectors[row] += weight * unit(plain[known].sum(axis=0))
    lines = (
        f"{word} {len(nouns[word])} {len(verbs[word])} {b64encode(bits).decode()}\n"
        for word, bits in zip(chosen, to_bits(centred(vectors)), strict=True)
    )
    OUTPUT.write_text("".join(lines), encoding="ascii", newline="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
