"""The status page's requests on a long history, and what an open page costs a dashboard."""

import json
import threading
import time
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from typing import Any, Callable, Iterator, Mapping
from urllib.parse import urlencode

import flights
from contrast import contrast
from harness.history import insert_many
from load import repeating
from measure import at_most, percentile, report, timed
from scenarios.history import REPEATS, ROWS, ROWS_AT_ONCE, WEEK
from scenarios.isolation import dashboard_spell, warm_analyst
from systems.penstock import Penstock, penstock

PAGE_ROWS = 50
PAGE_MS = 200
SLOWDOWN = 1.05
# Most are short and finish without a wait. One in a million is the rare user's.
VARIETY = {
    "user_name": "iif(i % 1000003 = 7, 'rare', 'user' || (i % 10))",
    "elapsed_ms": "20 + 3000000 / (1 + i * 7919 % 100003)",
    "queue_ms": "iif(i % 21, 0, i % 9973)",
    "state": "iif(i % 101, 'FINISHED', 'FAILED')",
    "fingerprint": "printf('%016x', 1 + i % 1009)",
}
Search = Mapping[str, object]
NO_MATCH: Search = {"text": "no such text"}


class Browser:
    def __init__(self, connection: HTTPConnection) -> None:
        self.connection = connection

    def ask(self, route: str, parameters: Search | None = None) -> Any:
        self.connection.request("GET", f"/status/{route}?{urlencode(parameters or {})}",
                                headers={"Authorization": "Basic YWRtaW46"})  # admin
        reply = self.connection.getresponse()
        assert reply.status == 200, reply.read()
        return json.load(reply)

    def steps(self, search: Search) -> Iterator[Any]:
        """Those that the page takes to fill itself."""
        lacking, after = PAGE_ROWS, ""
        while True:
            yield (step := self.ask("history", {**search, "limit": lacking, "after": after}))
            if not step["is_partial"]:
                return
            lacking, after = lacking - len(step["rows"]), step["next"]

    def search(self, search: Search) -> list[Any]:
        return [row for step in self.steps(search) for row in step["rows"]]


@contextmanager
def browsing(rows: int) -> Iterator[tuple[Penstock, Browser]]:
    with penstock(admins="admin", history_retention="30d") as system:
        began = time.time() - WEEK
        for first in range(0, rows, ROWS_AT_ONCE):
            insert_many(system.server, range(first, min(first + ROWS_AT_ONCE, rows)), began,
                        WEEK / rows, **VARIETY)
        with closing(HTTPConnection("127.0.0.1", system.server.http_port)) as connection:
            yield system, Browser(connection)


def usual_searches() -> list[Search]:
    hour_us = 3600 * 10 ** 6
    now = round(time.time() * 1e6)
    filters: list[Search] = [
        {}, {"user": "rare"}, {"user": "nobody"}, {"user": "user7"}, {"text": "77"},
        {"state": "FAILED"}, {"pool": "pool1", "state": "FAILED"}, {"fingerprint": f"{7:016x}"},
        {"from": now - hour_us}, {"from": now - 48 * hour_us, "to": now - 24 * hour_us}]
    sorts: list[Search] = [{"sort": sort, "order": order} for order in ("desc", "asc")
                           for sort in ("cpu", "queue", "user", "pool", "state")]
    return sorts + [dict(each, sort=sort) for sort in ("time", "duration") for each in filters]


def time_request(what: str, request: Callable[[], object]) -> None:
    samples = [timed(request) for _ in range(REPEATS)]
    at_most(f"median ms for {what}", 1000 * percentile(samples, 50), PAGE_MS)


def page() -> None:
    """The page's requests with 10 million rows of history."""
    with browsing(ROWS) as (_, browser):
        for search in usual_searches():
            time_request(f"a page of {search}", partial(browser.search, search))
        query_id = browser.search({})[-1]["query_id"]
        time_request("one query", partial(browser.ask, "query", {"id": query_id}))
        for route in ("now", "recent", "series"):
            time_request(route, partial(browser.ask, route))
        for sort in ("time", "duration"):
            times = [time.perf_counter()]
            times += (time.perf_counter() for _ in browser.steps({**NO_MATCH, "sort": sort}))
            longest = max(later - earlier for earlier, later in zip(times, times[1:]))
            report(f"a text that matches nothing, by {sort}",
                   f"{times[-1] - times[0]:.1f} s, in steps of at most {1000 * longest:.0f} ms")


def open_page() -> None:
    """A dashboard's p95 beside an open page, over its p95 with none."""
    with browsing(ROWS_AT_ONCE) as (system, browser):
        spell = partial(dashboard_spell, warm_analyst(system, flights.DASHBOARD), flights.DASHBOARD)
        leaving = threading.Event()

        def each_second(*requests: Callable[[], object]) -> None:
            for request in requests:
                request()
            leaving.wait(1)

        def search_in_vain() -> None:
            any(leaving.is_set() for _ in browser.steps(NO_MATCH))

        def beside(activity: Callable[[], object]) -> list[float]:
            leaving.clear()
            with repeating([activity], leaving.set):
                return spell()

        def watch_overview() -> None:
            each_second(now, partial(browser.ask, "recent"))
            each_second(now)

        now = partial(browser.ask, "now", {"limit": 8})
        activities: dict[str, Callable[[], object]] = {
            "the overview": watch_overview,
            "charts each second": partial(each_second, now, partial(browser.ask, "series")),
            "a search each second": partial(each_second, now, partial(
                browser.search, {"sort": "duration", "user": "user7"})),
            "scans of all history without a pause": search_in_vain,
        }
        found = contrast(spell, {name: partial(beside, activity)
                                 for name, activity in activities.items()})
    for name, result in found.items():
        at_most(name, result.ratio, SLOWDOWN, str(result))
