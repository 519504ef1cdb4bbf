from formhunter.results.walls import wall_of

__all__ = ["wall_of"]
