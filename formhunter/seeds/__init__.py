"""Reading lists of sites as people keep them."""

from formhunter.seeds.model import Alias, BadLine, Entry, Seed
from formhunter.seeds.reading import names_a_file, read_seeds, seed_file_lines, seeds_from_argument

__all__ = [
    "Alias",
    "BadLine",
    "Entry",
    "Seed",
    "names_a_file",
    "read_seeds",
    "seed_file_lines",
    "seeds_from_argument",
]
