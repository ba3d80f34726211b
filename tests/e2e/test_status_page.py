"""The status page, in a real browser."""

import re
import signal
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from selenium.webdriver.common.action_chains import ActionChains
from selenium.webdriver.common.keys import Keys

from accounts import authentication
from harness.browser import open_browser, set_screen
from harness.server import Server, until
from page import Page
from test_fingerprints import SMALL_FORM, fingerprint_of
from test_schedules import NIGHT, PLANS, restart_after_a_week
from web import get
from workloads import (ENDLESS, NO_SPOOL, SMALL, activate, await_rows, await_work, fails, history,
                       pool, trigger)

# They share one browser.
pytestmark = pytest.mark.xdist_group("page")

MARKUP = "x<img src=x onerror=alert(1)><u>&amp;#?%"
TEAMS = [f"finance_and_regulatory_reporting_europe_middle_east_team_{n:02}" for n in range(40)]
FULL = "pool etl is at its QUERY_PARALLELISM of 1"


@pytest.fixture(scope="module")
def browser():
    with open_browser() as driver:
        yield driver


@pytest.fixture
def page(browser):
    page = Page(browser)
    set_screen(browser, 1280, 900)
    page.complaints()
    yield page
    browser.get("about:blank")


@pytest.fixture(scope="module")
def crowd(tmp_path_factory, data_dir):
    """A server with over 40 pools. In etl one query runs, 300 wait and 60 were cancelled."""
    with Server(tmp_path_factory.mktemp("crowd"), data_dirs=data_dir, **NO_SPOOL) as server:
        admin = server.connect()
        admin.run("CREATE EXTERNAL TABLE numbers (n BIGINT) STORED AS PARQUET "
                  f"LOCATION '{data_dir}/numbers'")
        activate(admin, "day",
                 "".join(f"CREATE POOL day.{team} WITH {pool(0.01, 1)};" for team in TEAMS)
                 + trigger("day.slow", "CPU_MILLISECONDS > 20 DO MOVE TO capped", "POOL bi"),
                 etl=pool(0.3, 1), bi=pool(0.2, 2),
                 capped=pool(0.1, 1, max_fraction=0.1, max_queued=7, max_read_rate="'50MB/s'"))
        etl = server.connect("etl")
        holder = etl.start(SMALL)
        await_rows(admin, holder)
        for n in range(60):
            etl.start(f"{SMALL} -- old {n:02}").cancel()
        waiting = [etl.start(f"{SMALL} -- job {n:03}") for n in range(300)]
        yield SimpleNamespace(server=server, admin=admin, etl=etl, holder=holder, waiting=waiting)


def tags(page):
    """The comments that end the listed statements."""
    return [text.partition("-- ")[2] for text in page.texts(".results .sql")]


def lists_tags(page, word, numbers, digits):
    wanted = [f"{word} {n:0{digits}}" for n in numbers]
    until(lambda: tags(page) == wanted, f"{wanted[0]} to {wanted[-1]}")


def test_each_of_300_queries_can_be_reached(crowd, page):
    page.open(crowd.server)
    page.find("#filter input").send_keys("JOB 287\n")
    lists_tags(page, "job", [287], 3)
    page.browser.back()
    page.follow("All 301 queries")
    seen = []
    for first in range(1, 302, 50):
        if seen:
            page.follow("Next")
        page.shows("#live .pager", f"Queries {first} to {min(first + 49, 301)} of 301")
        seen += tags(page)
    assert seen == ["", *(f"job {n:03}" for n in range(300))]
    assert page.complaints() == []


def test_a_search_of_history_has_an_address(crowd, page):
    page.open(crowd.server)
    page.follow("History")
    page.find("#history [name=user]").send_keys("ETL")
    page.find("#history [name=state]").send_keys("cancelled")
    page.find("#history [name=text]").send_keys("-- old\n")
    until(lambda: page.address() == "#/history?text=--+old&user=ETL&state=CANCELLED")
    lists_tags(page, "old", range(59, 9, -1), 2)
    page.follow("Next")
    lists_tags(page, "old", range(9, -1, -1), 2)
    page.browser.refresh()
    lists_tags(page, "old", range(9, -1, -1), 2)
    assert page.find("#history [name=user]").get_property("value") == "ETL"
    assert page.texts("#history .pager span") == ["Queries 51 to 60"]
    page.browser.back()
    lists_tags(page, "old", range(59, 9, -1), 2)

    page.find("#history th[aria-sort=descending] a").send_keys(Keys.ENTER)
    lists_tags(page, "old", range(50), 2)
    page.follow("Yesterday")
    page.shows("#history .results", "No query in history matches")
    assert page.find("#history [name=from]").get_property("value").endswith("T00:00")
    assert page.complaints() == []


def test_a_search_in_short_steps_says_how_far_it_is_and_fills_its_page(crowd, page):
    page.open(crowd.server, "#/live")
    page.run("""
        window.said = [];
        const fetchNow = fetch;
        window.fetch = (url, options) => {
            if (url.pathname.endsWith("history")) url.searchParams.set("scan", 20);
            said.push(document.querySelector("#history .pager").textContent);
            return fetchNow(url, options);
        }""")
    page.go("#/history?text=old")
    lists_tags(page, "old", range(59, 9, -1), 2)
    assert any(text.startswith("Searching: 20 of about") for text in page.run("return said"))
    page.follow("Next")
    lists_tags(page, "old", range(9, -1, -1), 2)


def test_a_bad_address_says_what_is_wrong(crowd, page):
    page.open(crowd.server, "#/query?id=nothing")
    page.shows("#refusal", "nothing")
    page.go("#/history?sort=colour")
    page.shows("#refusal", "sort")
    page.go("#/pools?from=noon")
    page.shows("#refusal", "noon is not a time")
    page.follow("Overview")
    page.shows("#present", "job 000")
    assert page.texts("#refusal") == []


def test_a_querys_view_follows_it_and_leads_to_who_held_its_slot(crowd, page):
    query = crowd.etl.start(f"{SMALL} -- followed")
    page.open(crowd.server, f"#/query?id={query.id}")
    page.shows("#opening h2", "queued")
    page.shows("#opening .verdict", "QUERY_PARALLELISM")
    query.cancel()
    page.shows("#opening h2", "cancelled")
    assert page.find('#timeline [data-key="cause queue"] i').rect["width"] > 100
    page.shows("#timeline", "In etl")
    page.shows("#parts", "slot")
    page.follow(f"Query {crowd.holder.id[:8]} of etl")
    page.shows("#opening .facts", crowd.holder.id)
    assert page.complaints() == []


def test_a_finished_query_shows_its_operators_scans_and_baseline(crowd, page):
    bi = crowd.server.connect(TEAMS[0])
    query = bi.start("SELECT count(*) FROM numbers WHERE n % 2 = 0")
    query.rows()
    history(crowd.admin, query)
    page.open(crowd.server, f"#/query?id={query.id}")
    page.shows("#operators", "scan of default.numbers")
    page.shows("#scans", "1 file")
    page.follow("All runs of this query")
    page.lists("#history .sql", ["SELECT count(*) FROM numbers WHERE n % 2 = 0"])
    assert page.complaints() == []


def test_a_firing_leads_to_its_query_and_a_capped_pool_says_so(crowd, page):
    hog = crowd.server.connect("bi").start(ENDLESS)
    await_work(crowd.admin, hog)
    page.open(crowd.server)
    row = "#pools-now [data-key=capped]"
    page.shows(row, "at its cap Limits: cap 10% · reads 50 MB/s · queue of 7 queries")
    assert page.find(f"{row} .cap").rect["width"] > 0
    page.shows("#cpu .legend", "capped")
    assert re.search(r"CPU_MILLISECONDS > 20 at \d+ ms", page.texts("#firings li")[0])

    page.follow(ENDLESS)
    page.shows("#opening .facts", hog.id)
    page.shows("#fired", "bi → capped")
    page.shows("#timeline", "Move by slow")
    hog.cancel()

    page.find("#opening .facts a").click()
    page.shows("#chart-cores .legend", "Its cap")
    assert page.texts("#pool-tree .name a") == ["capped"]
    assert page.complaints() == []


def test_a_firing_by_a_fingerprint_shows_no_figure_and_an_early_date_is_taken(serve, page):
    server, admin = serve()
    known = fingerprint_of(SMALL_FORM)
    condition = f"FINGERPRINT = '{known}' OR ELAPSED_TIME > '1h'"
    activate(admin, "p", trigger("p.note", f"{condition} DO LOG", "POOL a"), a=pool(1, 1))
    server.connect("a").run(SMALL)
    page.open(server)
    page.lists("#firings li .faint", [condition])
    page.go("#/history?user=a&from=1960-01-01")
    page.lists("#history .results .sql", [SMALL])


def test_long_names_of_pools_are_shown_whole(crowd, page):
    page.open(crowd.server)
    for width in [1280, 360]:
        set_screen(page.browser, width, 800)
        assert set(TEAMS) < set(page.texts("#pools-now .name a"))
        assert page.cut_off("#pools-now .name a, #pools-now td.number") == []


def test_a_phone_shows_each_rows_pool_and_why_it_waits(crowd, page):
    set_screen(page.browser, 360, 700, "dark")
    page.open(crowd.server)
    row = f'#present [data-key="{crowd.waiting[0].id}"]'
    assert page.texts(f"{row} [data-title=Pool]") == ["etl"]
    assert FULL in page.texts(f"{row} .reason")[0]
    assert page.cut_off(f"{row} [data-title=Pool], {row} .reason") == []
    assert page.find(row).rect["height"] < 130
    for width in [360, 700, 850, 1100]:
        set_screen(page.browser, width, 700, "dark")
        assert page.find(f"{row} .sql").rect["width"] > 120 and page.fits()
    assert page.find("body").value_of_css_property("background-color") == "rgba(14, 17, 23, 1)"


def test_an_opened_row_stays_where_it_is_read(crowd, page):
    set_screen(page.browser, 1280, 1500)
    above = crowd.server.connect("ann").start(f"{SMALL} -- above")
    await_rows(crowd.admin, above)
    page.open(crowd.server)
    page.shows("#present", "above")
    page.find("#recent .query:nth-child(3) .sql").send_keys(Keys.ENTER)
    page.shows("#recent .details .verdict", "The query")
    place, text = page.top_of("#recent .details"), page.texts("#recent .details pre")

    # The list above it loses a row, and its own list gains one.
    above.cancel()
    history(crowd.admin, above)
    asked = len(requests(page, "recent"))
    until(lambda: len(requests(page, "recent")) > asked)
    until(lambda: "above" not in "".join(page.texts("#present")))
    assert page.top_of("#recent .details") == pytest.approx(place, abs=1)
    assert page.texts("#recent .details pre") == text

    page.find('#recent [aria-expanded="true"]').click()
    page.shows("#recent", "above")


def test_every_figure_has_a_unit(crowd, page):
    page.open(crowd.server)
    for address, awaited in [("#/overview", "#recent"), ("#/history", "#history .results"),
                             ("#/pools", "#chart-queued .legend"),
                             (f"#/query?id={crowd.waiting[0].id}", "#opening")]:
        page.go(address)
        page.shows(awaited, "etl")
        figures = page.texts("td.number, dd, .legend b, .tick")
        assert len(figures) > 10
        assert [text for text in figures if re.fullmatch(r"[\d.,/ ]+", text)] == []


def requests(page, route):
    return page.run("return performance.getEntriesByType('resource').map(entry => entry.name)"
                    ".filter(name => name.includes(arguments[0]))", f"/status/{route}")


def test_a_hidden_tab_does_not_ask(crowd, page):
    page.open(crowd.server, "#/live")
    page.run("""
        window.asked = [];
        const fetchNow = fetch, listen = document.addEventListener.bind(document);
        window.fetch = (...request) => (asked.push(document.hidden), fetchNow(...request));
        document.addEventListener = (...listener) => (window.rests = true, listen(...listener))""")
    page.browser.minimize_window()
    try:
        until(lambda: page.run("return document.hidden && window.rests"), "the page to rest")
    finally:
        page.browser.maximize_window()
    page.run("asked.push('shown')")
    until(lambda: page.run("return asked.at(-1)") is False, "the page to ask again")
    assert True not in page.run("return asked")


def test_an_idle_server_then_a_plan_then_a_drain(serve_gated, page):
    server, admin = serve_gated(shutdown_grace="10min")
    page.open(server)
    page.shows("#pools-now", "No resource plan is active")
    page.shows("#cpu", "No query has used CPU")
    page.shows("#present", "No query is running or waiting")
    page.shows("#recent", "No query has ended")
    page.shows("#firings", "No trigger has fired")

    activate(admin, "day", f"CREATE POOL day.bi.ad_hoc WITH {pool(0.4, 3)}",
             etl=pool(0.25, 1), bi=pool(0.75, 2))
    hog = server.connect("etl").start(ENDLESS)
    page.shows("#cpu .legend", "etl")
    assert page.texts("#plan") == ["Plan day"]
    assert page.texts("#pools-now td.name") == ["bi", "ad_hoc", "etl", "<unmanaged>"]
    assert page.texts("#pools-now .share small") == [" / 75%", " / 30%", " / 25%"]
    assert page.texts("#cpu .legend time") == ["now"]
    page.find("#cpu .plot").send_keys(Keys.LEFT)
    assert re.search(r"\d\d:\d\d:\d\d$", page.texts("#cpu .legend time")[0])

    page.follow("Pools")
    page.lists("#chart-cores .marks bdi", ["day"])
    page.shows("#plan-events", "Plan day took effect")
    assert page.run("""
        const canvas = document.querySelector("#chart-cores canvas");
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return data.some(Boolean)""")
    ActionChains(page.browser).drag_and_drop_by_offset(
        page.find("#chart-cores .u-over"), 100, 0).perform()
    until(lambda: re.fullmatch(r"#/pools\?from=.+&to=.+", page.address()), "a closer look")
    page.lists("#chart-cores .marks bdi", [])
    assert page.texts("#draining") == []
    server.process.send_signal(signal.SIGTERM)
    page.follow("Overview")
    page.shows("#draining", "The server is draining")
    assert page.browser.title.startswith("Draining")
    assert page.complaints() == []
    hog.close()
    until(lambda: server.process.poll() is not None, "the drain to end")


def test_users_text_stays_text_and_fits_any_screen(serve_gated, page):
    server, admin = serve_gated()
    name = MARKUP + "w" * 80
    admin.script("CREATE RESOURCE PLAN p; ALTER RESOURCE PLAN p UNSET DEFAULT POOL")
    for sql in [f"CREATE POOL p.`{name}` WITH {pool(0.5, 1)}",
                f"CREATE USER MAPPING '{name}' IN p TO `{name}`",
                f"CREATE TRIGGER p.`{name}` WHEN CPU_MILLISECONDS > 1 DO LOG",
                f"ALTER TRIGGER p.`{name}` ADD TO POOL `{name}`",
                f"ALTER RESOURCE PLAN p RENAME TO `{name}`",
                f"ALTER RESOURCE PLAN `{name}` ENABLE ACTIVATE"]:
        admin.run(sql)
    client = server.connect(name, wmapp=name)
    with fails("onerror"):
        client.run(f"SELECT * FROM `{name}`")
    await_work(admin, client.start(f"{ENDLESS} -- {name}"), 100)
    waiting = client.start(f"{SMALL} -- {name}")

    search = urlencode({"text": name, "user": name, "pool": name})
    page.open(server)
    for address, places in {
        "#/overview": ["#plan", "#pools-now", "#cpu .legend", "#present .sql", "#present .user",
                       "#recent .reason", "#firings b", "#firings .sql"],
        f"#/live?{search}": ["#live .sql"],
        f"#/history?{search}": ["#history .sql"],
        f"#/pools?{search}": ["#pools-title", "#chart-cores .legend", ".marks", "#plan-events"],
        f"#/query?id={waiting.id}": [".verdict", "#opening pre", "#timeline", "#holders"],
        f"#/pools?{urlencode({'from': name})}": ["#refusal"],
    }.items():
        page.go(address)
        for place in places:
            page.shows(place, name)
        assert page.browser.find_elements("css selector", "u, img[src=x]") == []
        for width in [340, 1280]:
            set_screen(page.browser, width, 800)
            until(page.fits, f"{address} to fit in {width} pixels")
    assert page.complaints() == []
    policy = get(server, "/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_with_no_passwords_a_visitor_may_give_a_name(serve, page):
    server, admin = serve(admins="admin")
    history(admin, admin.start(SMALL, wait=True))
    page.open(server)
    page.shows("#viewer", "anonymous · own queries only Log in")
    page.shows("#recent", "No query of yours has ended")

    page.browser.get(page.find("#viewer a").get_attribute("href").replace("//", "//admin:x@"))
    page.shows("#recent .sql", SMALL)
    assert page.texts("#viewer") == ["admin"]


def test_a_user_logs_in_and_the_server_goes_and_returns(serve, page, tmp_path):
    server, admin = serve(**authentication("file", tmp_path))
    admin.run(f"{SMALL} -- not his")
    history(admin, server.connect("bob").start("SELECT 'his own'", wait=True))
    page.open(server, login="bob:x@")
    page.shows("#viewer", "bob · own queries only")
    assert page.texts("#recent .sql") == ["SELECT 'his own'"]

    server.stop()
    page.shows("#trouble", "The server does not answer")
    assert page.texts("#recent .sql") == ["SELECT 'his own'"]
    server.command += ["--set", f"http_port={server.http_port}"]
    server.start()
    page.shows("#pause", "Live")
    assert page.texts("#trouble") == []
    page.find("#pause").click()
    assert page.texts("#pause") == ["Paused"]
    page.follow("History")
    page.lists("#history .sql", ["SELECT 'his own'"])


def test_a_failed_switch_gets_a_banner(server, admin, page):
    admin.script(f"{PLANS}; {NIGHT}; ALTER RESOURCE PLAN etl DISABLE")
    restart_after_a_week(server)
    page.open(server)
    page.shows("#switches", "The last switch of 1 schedule failed")
    server.connect().run("DROP SCHEDULE night")
    until(lambda: page.texts("#switches") == [])
