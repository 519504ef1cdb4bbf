"""The actions that change the catalogue. Each runs on its own, and has a page for its outcome."""

import asyncio
import logging
import secrets
from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from formhunter.common.errors import InputError, LimitError
from formhunter.common.text import fold
from formhunter.correct.edit import Edited
from formhunter.items import RecheckItem
from formhunter.spiders.adding import add_source
from formhunter.spiders.editing import edit_source
from formhunter.spiders.rechecking import recheck_sources
from formhunter.web.backend import Backend
from formhunter.web.form_words import title_of
from formhunter.web.guard import Permit
from formhunter.web.pages import page

logger = logging.getLogger(__name__)

_MOST_KEPT = 100
_MOST_RUNNING = 10
_MOMENT = 0.5
"""How long a page waits for an action to end before it says that it is running."""


@dataclass(frozen=True, slots=True)
class Action:
    """One press of a button: what was asked for, and the task that does it."""

    kind: str
    given: Mapping[str, str]
    form_id: str | None
    subject: str
    task: asyncio.Task[object]
    """Its result is the outcome, or the error to show."""


class Actions:
    """The handlers of the actions. A POST starts one, and redirects, so a reload repeats none."""

    def __init__(self, backend: Backend, permit: Permit) -> None:
        self._backend, self._permit = backend, permit
        self._actions: dict[str, Action] = {}
        self._turns: defaultdict[str | None, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def stop(self) -> None:
        tasks = [action.task for action in self._actions.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def add(self, request: Request) -> Response:
        if request.method != "POST":
            topics = await self._backend.topic_choices()
            return page("add.html", topics=topics, given={}, **self._permit.shown(request))
        given = await self._permit.posted(request, "url", "query", "topic")

        async def work() -> object:
            topic, query = await self._topic(given), given.get("query") or None
            url = given.get("url", "")
            return await add_source(self._backend.settings, url, query=query, topic=topic)

        return self._start("add", given, work)

    async def edit(self, request: Request) -> Response:
        known = "name", "topic", "verdict", "column.", "drop.", "hide", "reset"
        given = await self._permit.posted(request, *known)
        found = await self._backend.form(request.path_params["id"])

        async def work() -> object:
            return await edit_source(
                self._backend.settings,
                found.form.id,
                name=given.get("name") or None,
                topic=await self._topic(given),
                verdict=given.get("verdict") or None,
                columns=_columns(given) or None,
                hide=given["hide"] == "yes" if "hide" in given else None,
                reset="reset" in given,
            )

        return self._start("edit", given, work, found)

    async def recheck(self, request: Request) -> Response:
        given = await self._permit.posted(request)
        found = await self._backend.form(request.path_params["id"])
        if (database := found.database) is None:
            raise InputError("this form is no source, so there is nothing to recheck")

        async def work() -> list[RecheckItem]:
            items = []
            for source in (each for each in database.sources if each.verdict == "deep_web"):
                items += await recheck_sources(self._backend.settings, source=source.id)
            return items

        return self._start("recheck", given, work, found)

    async def outcome(self, request: Request) -> Response:
        action = self._actions.get(request.path_params["id"])
        if action is None:
            raise HTTPException(404, "that outcome is no longer kept; the catalogue shows it")
        await asyncio.wait([action.task], timeout=_MOMENT)
        if not action.task.done():
            response = page("action.html", action=action, is_running=True)
            response.headers["Refresh"] = "1"
            return response
        outcome = action.task.result()
        return page(
            "action.html",
            action=action,
            is_running=False,
            outcome=outcome,
            problem=str(outcome) if isinstance(outcome, Exception) else None,
            topics=await self._backend.topic_choices(),
            given=action.given,
            **self._permit.shown(request),
        )

    def _start(
        self,
        kind: str,
        given: Mapping[str, str],
        work: Callable[[], Awaitable[object]],
        found: Edited | None = None,
    ) -> Response:
        form = found.form if found else None
        asked = kind, given, form.id if form else None
        running = {key: each for key, each in self._actions.items() if not each.task.done()}
        # A second press of the button joins the first.
        key = next((k for k, a in running.items() if (a.kind, a.given, a.form_id) == asked), None)
        if key is None:
            if len(running) >= _MOST_RUNNING:
                raise LimitError(f"{len(running)} actions are running; wait for one to end")
            for old in [*self._actions][:-_MOST_KEPT]:
                if old not in running:
                    del self._actions[old]
            key, subject = secrets.token_urlsafe(12), title_of(found) if found else ""
            task = asyncio.create_task(self._run(work, form.site if form else None))
            self._actions[key] = Action(*asked, subject, task)
        return RedirectResponse(f"/actions/{key}", 303)

    async def _run(self, work: Callable[[], Awaitable[object]], site: str | None) -> object:
        try:
            async with self._turns[site]:
                return await work()
        except (InputError, LimitError) as error:
            return error
        except Exception as error:
            logger.exception("An action failed")
            return InputError(f"internal error: {type(error).__name__}; see the server's log")

    async def _topic(self, given: Mapping[str, str]) -> str | None:
        """The chosen topic's own name. Other text would be read as the path of a topic file."""
        if not (wanted := given.get("topic")):
            return None
        names = await self._backend.topic_choices()
        if name := next((name for name in names if fold(name) == fold(wanted)), None):
            return name
        raise InputError(f"there is no topic {wanted}; choose one of {', '.join(names)}")


def _columns(given: Mapping[str, str]) -> dict[str, str]:
    """The new name of each column that is to change. An empty one drops it."""
    pairs = [(*key.partition(".")[::2], value) for key, value in given.items()]
    named = {name: value for kind, name, value in pairs if kind == "column"}
    return named | {name: "" for kind, name, _ in pairs if kind == "drop"}
