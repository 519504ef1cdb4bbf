_DETAILS = {
    "action_moved": "its search is no longer at that address",
    "form_changed": "its form is gone, has other fields, or is no longer safe to send",
    "layout_changed": "its results are laid out differently",
    "paging_changed": "the way to its next page is gone",
    "query_ignored": "it lists records that do not answer the query",
    "samples_lost": "queries that used to find records give none that can be read",
}


class StaleRecipeError(Exception):
    """The source has changed, so that the recipe must be learned again."""

    def __init__(self, reason: str) -> None:
        self.reason = reason
        self.detail = _DETAILS.get(reason, reason)
        super().__init__(f"the recipe no longer fits the source: {self.detail}")
