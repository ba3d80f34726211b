"""Runs a mixed workload on the flights, and saves pictures of the overview and of one query."""

import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Callable, Iterator

import flights
from harness.browser import open_browser, set_screen
from harness.client import Client, ServerError
from harness.server import Server, until
from load import repeating

WIDTH, HEIGHT = 1280, 1000

PLAN = """
CREATE RESOURCE PLAN daytime;
ALTER RESOURCE PLAN daytime UNSET DEFAULT POOL;
DROP POOL daytime.default;
CREATE POOL daytime.bi WITH ALLOC_FRACTION = 0.75, QUERY_PARALLELISM = 2;
CREATE POOL daytime.bi.dashboards WITH ALLOC_FRACTION = 0.6, QUERY_PARALLELISM = 6;
CREATE POOL daytime.bi.explore WITH ALLOC_FRACTION = 0.4, QUERY_PARALLELISM = 2;
CREATE POOL daytime.etl WITH ALLOC_FRACTION = 0.25, QUERY_PARALLELISM = 2;
CREATE APPLICATION MAPPING 'tableau' IN daytime TO bi.dashboards;
CREATE USER MAPPING 'analyst' IN daytime TO bi.explore;
CREATE USER MAPPING 'etl' IN daytime TO etl;
CREATE TRIGGER daytime.slow WHEN EXECUTION_TIME > 12000 DO MOVE TO etl;
ALTER TRIGGER daytime.slow ADD TO POOL bi.explore;
CREATE TRIGGER daytime.runaway WHEN ELAPSED_TIME > 25000 DO KILL;
ALTER TRIGGER daytime.runaway ADD TO POOL etl;
ALTER RESOURCE PLAN daytime ENABLE ACTIVATE
"""


def run_next(client: Client, statements: Iterator[str], think_seconds: float) -> None:
    with suppress(ServerError):
        client.run(next(statements))
    time.sleep(think_seconds)


def users(server: Server, count: int, name: str, application: str, statements: list[str],
          think_seconds: float) -> list[Callable[[], None]]:
    return [partial(run_next, server.connect(name, wmapp=application), cycle(statements),
                    think_seconds) for _ in range(count)]


def photograph(server: Server, overview_path: str, query_path: str) -> None:
    with open_browser() as browser:
        set_screen(browser, WIDTH, HEIGHT)
        browser.get(f"http://admin:x@127.0.0.1:{server.http_port}/login")
        until(partial(browser.find_elements, "css selector", "#firings li"))
        time.sleep(4)
        browser.save_screenshot(overview_path)
        browser.find_element("css selector", "#firings li:last-child .sql").click()
        until(partial(browser.find_elements, "css selector", "#timeline"))
        browser.save_screenshot(query_path)


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="penstock-screenshot-") as folder, \
            flights.start_server(Path(folder), flights.fetch()) as server:
        admin = server.connect()
        admin.script(PLAN)

        def stop(user: str) -> Callable[[], object]:
            return partial(admin.run, f"KILL QUERIES FOR USER '{user}'")

        batch = users(server, 3, "etl", "Airflow", [flights.HOG], 0)
        analyst = users(server, 1, "analyst", "Jupyter", [flights.RUNAWAY], 6)
        dashboards = users(server, 3, "sales", "Tableau", flights.REPORTS, 0.05)
        with repeating(batch, stop("etl")):
            time.sleep(15)
            with repeating(analyst, stop("analyst")):
                time.sleep(7)
                with repeating(dashboards, stop("sales")):
                    time.sleep(26)
                    photograph(server, *sys.argv[1:])


if __name__ == "__main__":
    main()
