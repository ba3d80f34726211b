"""scripts/check-layers, on small trees of sources."""

import subprocess
from pathlib import Path

import pytest

CHECK = Path(__file__).resolve().parents[2] / "scripts/check-layers"
SOUND = {
    "base/log.h": "",
    "storage/storage.h": '#include "base/log.h"\nint fd = open(path, 0);',
    "table/table.h": '#include "storage/storage.h"\n#include "gen/grammar.h"\n'
                     '/* not open(2) */ format->read(storage_read("stat(x)"));',
    "exec/worker/x.h": '#include "table/table.h"',
    "store/tables.h": "",
    "catalog/native.c": '#include "store/tables.h"',
    "server/server.h": "",
    "cli/a/a.h": '#include "cli/b/b.h"',
    "cli/b/b.h": '#include "cli/c/c.h"',
    "cli/c/c.h": "",
}
# A file to add, its text, and what the check says.
BREACHES = [
    ("base/x.c", '#include "server/server.h"', "base -> server breaks"),
    ("base/x.c", '#include "../server/server.h"', "base -> server breaks"),
    ("server/x.c", '#include "exec/worker/x.h"', "server -> exec/worker breaks"),
    ("server/run/x.c", '#include "server/server.h"', "breaks"),
    ("unknown/x.c", '#include "base/log.h"', "breaks"),
    ("server/x.c", '#include "store/tables.h"', "round the rights"),
    ("cli/c/x.c", '#include "cli/a/a.h"', "is a circle"),
    ("table/text/x.c", "fd = open(path, 0);", "calls open()"),
    ("warehouse/x.c", "g_file_test(path, 0);", "calls g_file_test()"),
]


def check(root, files):
    for name, text in files.items():
        (root / "src" / name).parent.mkdir(parents=True, exist_ok=True)
        (root / "src" / name).write_text(text)
    done = subprocess.run([CHECK, root], capture_output=True, text=True)
    assert done.returncode == (1 if done.stderr else 0)
    return done.stderr


@pytest.mark.parametrize("name, text, complaint", BREACHES)
def test_a_breach_fails(tmp_path, name, text, complaint):
    assert check(tmp_path, SOUND) == ""
    assert complaint in check(tmp_path, {name: text})
