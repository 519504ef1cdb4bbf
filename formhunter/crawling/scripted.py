"""Whether an endpoint that was seen in a browser also answers without one."""

from formhunter.crawling.replay import Replay
from formhunter.net.failures import FetchError
from formhunter.net.session import Session
from formhunter.recipes import Recipe, StaleRecipeError


async def stands_alone(session: Session, recipe: Recipe) -> bool:
    """Ask a sample again, with none of the tab's cookies or headers. It costs one request."""
    sample = recipe.samples[0]
    with Session(session.crawler, session.reach) as bare:
        bare.robots, bare.refusals = session.robots, session.refusals
        bare.max_requests = session.max_requests
        bare.requests = session.requests
        try:
            page = await anext(Replay(bare, recipe, is_trusted=True).pages(sample.values))
        except (FetchError, StaleRecipeError):
            return False
        finally:
            session.requests = bare.requests
    return not {record.title for record in page.records}.isdisjoint(sample.titles)
