"""Recipes: plain data that says how to ask one source, and how to read its answers."""

from formhunter.recipes.model import RECIPE_VERSION, Recipe, RecipeField, Sample, StaleRecipeError

__all__ = ["RECIPE_VERSION", "Recipe", "RecipeField", "Sample", "StaleRecipeError"]
