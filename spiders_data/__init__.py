"""Topic packs, word lists and models. A package so that it ships in wheels and eggs."""
