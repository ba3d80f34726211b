"""Executors, analyzers and readers that die, or cannot start."""

import math
import os
import shutil
import signal

import pytest

from harness.client import ServerError
from harness.server import BUILD, until
from processes import cpu_seconds, is_gone, is_resting, is_stopped, start_on_new_executor
from workloads import (ENDLESS, ENDLESS_ON_SYS, SMALL, SMALL_ROWS, activate, await_rows, await_work,
                       fails, is_idle, pool)


def pause_a_query(server, admin):
    """Returns a query that holds a pool's one slot, and a paused one with its process."""
    activate(admin, "p", a=pool(0.5, 1), b=pool(0.5, 1))
    holder, _ = start_on_new_executor(server, server.connect("b"), SMALL)
    paused, pid = start_on_new_executor(server, server.connect("a"), ENDLESS)
    await_work(admin, paused)
    admin.run(f"MOVE QUERY '{paused.id}' TO b")
    until(lambda: is_stopped(pid))
    return holder, paused, pid


@pytest.mark.parametrize("role", ["executor", "analyzer", "reader"])
def test_an_idle_process_that_dies_is_replaced_and_fails_nothing(server, admin, role):
    for n in range(3):
        assert admin.run(f"{SMALL} -- a new text, {n}") == SMALL_ROWS and is_idle(admin)
        victims = server.children(role)
        for pid in victims:
            server.kill_worker(pid)
    assert admin.run(SMALL) == SMALL_ROWS and is_idle(admin)
    assert set(server.children(role)) - set(victims)


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGABRT], ids=lambda how: how.name)
def test_a_busy_executor_that_dies_fails_its_one_query(serve_gated, how):
    server, admin = serve_gated(warm_executors=0, launcher=["prlimit", "--core=0"])
    bystander, _ = start_on_new_executor(server, admin, SMALL)
    victim, pid = start_on_new_executor(server, admin, ENDLESS)
    await_work(admin, victim)
    server.kill_worker(pid, how)
    with fails(f"executor process crashed .signal {how.value}"):
        victim.wait()
    assert bystander.rows() == admin.run(SMALL) == SMALL_ROWS
    assert "crashed" in server.log()


def test_a_paused_executor_that_dies_fails_its_one_query(serve_gated):
    server, admin = serve_gated(warm_executors=0)
    holder, paused, pid = pause_a_query(server, admin)
    server.kill_worker(pid)
    with fails("crashed"):
        paused.wait()
    assert holder.rows() == SMALL_ROWS
    assert is_idle(admin)


def test_a_busy_reader_holds_up_nobody_and_its_death_fails_one_query(server, admin):
    slow = server.connect().start(ENDLESS_ON_SYS)
    assert admin.run(SMALL) == SMALL_ROWS
    assert admin.value("SELECT count(*) FROM sys.wm_pool_status") > 0
    [pid] = until(lambda: [pid for pid in server.children("reader") if cpu_seconds(pid) > 0.7])
    server.kill_worker(pid)
    with fails("crashed"):
        slow.wait()
    assert is_idle(admin)


def test_an_analyzer_that_hangs_is_replaced_at_the_time_limit(serve):
    server, admin = serve(system_query_timeout="2s")
    assert admin.value("SELECT 1") == 1
    hung = until(lambda: len(pids := server.children("analyzer")) >= 2
                 and all(map(is_resting, pids)) and pids == server.children("analyzer") and pids)
    for pid in hung:
        os.kill(pid, signal.SIGSTOP)
    outcomes = []
    while not outcomes or isinstance(outcomes[-1], str):
        try:
            outcomes.append(admin.run(SMALL))
        except ServerError as error:
            outcomes.append(str(error))
    assert outcomes.pop() == SMALL_ROWS
    assert all("system_query_timeout" in error for error in outcomes)
    assert 1 <= len(outcomes) <= len(hung)


def test_no_process_outlives_a_killed_server(serve_gated):
    server, admin = serve_gated(warm_executors=0)
    holder, _, paused = pause_a_query(server, admin)
    await_rows(admin, holder)
    busy, _ = start_on_new_executor(server, admin, ENDLESS)
    await_work(admin, busy)
    children = server.children()
    assert paused in children and len(children) >= 5
    server.stop(signal.SIGKILL)
    until(lambda: all(map(is_gone, children)))


@pytest.mark.parametrize("then", ["start", "stop", "check"])
def test_the_harness_fails_for_a_server_that_it_did_not_kill(server, then):
    server.process.kill()
    server.process.wait()
    with pytest.raises(AssertionError, match="penstockd ended with -9"):
        getattr(server, then)()


def test_the_harness_fails_for_a_worker_that_it_did_not_kill(server, admin):
    assert is_idle(admin)
    os.kill(server.children("reader")[0], signal.SIGKILL)
    until(lambda: "signal 9" in server.log())
    with pytest.raises(AssertionError, match="a worker died"):
        server.stop()


@pytest.fixture
def swap_executor(serve, tmp_path):
    """Starts a copy of the server, whose executor program a test can replace with a script."""
    folder = tmp_path / "bin"
    folder.mkdir()
    shutil.copy(BUILD / "penstockd", folder)
    program = folder / "penstock-executor"

    def swap(script):
        draft = folder / "draft"
        draft.write_text(f"""#!/bin/sh\n[ "$1" != executor ] || {{ {script}; }}
            exec '{BUILD}/penstock-executor' "$@"\n""")
        draft.chmod(0o755)
        draft.replace(program)

    swap(":")
    server, admin = serve(program=folder / "penstockd", warm_executors=0, system_query_timeout="3s")
    server.deaths_allowed = math.inf
    assert is_idle(admin)
    return server, admin, swap


@pytest.mark.parametrize("script, cause", [
    ("exit 3", "exit status 3"),
    ("echo nonsense here >&0; exec sleep 600", "signal 9"),
    ("exec sleep 600", "system_query_timeout"),
    (r"printf '\1\0\0\0\0\0\0\0' >&0; sleep 0.05; exit 4", "exit status 4"),
], ids=["exits", "talks-nonsense", "hangs", "dies-when-ready"])
def test_an_executor_that_cannot_start_fails_the_query_until_it_is_mended(swap_executor, script,
                                                                          cause):
    server, admin, swap = swap_executor
    swap(script)
    with fails(f"Cannot start an executor process for the query.*{cause}"):
        admin.run(SMALL)
    assert is_idle(admin)
    swap(":")
    assert admin.run(SMALL) == SMALL_ROWS


def test_a_server_with_no_executor_program_says_so(start_server, tmp_path):
    with pytest.raises(RuntimeError, match="penstock-executor is neither in"):
        start_server(program=shutil.copy(BUILD / "penstockd", tmp_path))
