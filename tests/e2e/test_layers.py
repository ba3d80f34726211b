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
# A file to add, its text, what the check says, and the exception that excuses it.
BREACHES = [
    ("base/x.c", '#include "server/server.h"', "base -> server breaks", "base -> server"),
    ("base/x.c", '#include "../server/server.h"', "base -> server breaks", "base -> server"),
    ("server/x.c", '#include "exec/worker/x.h"', "src/server/x.c", "server -> exec/worker"),
    ("server/run/x.c", '#include "server/server.h"', "breaks", "server/run -> server"),
    ("unknown/x.c", '#include "base/log.h"', "breaks", "unknown -> base"),
    ("server/x.c", '#include "store/tables.h"', "round the rights", "server -> store/tables.h"),
    ("cli/c/x.c", '#include "cli/a/a.h"', "is a circle", "cli/c -> cli/a"),
    ("table/text/x.c", "fd = open(path, 0);", "calls open()", "table/text -> file system"),
    ("warehouse/x.c", "g_file_test(path, 0);", "calls g_file_test()", "warehouse -> file system"),
]


def check(root, files, exceptions=""):
    files = {f"src/{name}": text for name, text in files.items()}
    for name, text in {**files, "scripts/layer-exceptions": exceptions}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    done = subprocess.run([CHECK, root], capture_output=True, text=True)
    assert done.returncode == (1 if done.stderr else 0)
    return done.stderr


@pytest.mark.parametrize("name, text, complaint, exception", BREACHES)
def test_a_breach_fails_unless_listed_and_so_does_a_needless_entry(tmp_path, name, text, complaint,
                                                                   exception):
    assert check(tmp_path, SOUND) == ""
    assert f"{exception} is no breach" in check(tmp_path, SOUND, exception)
    assert complaint in check(tmp_path, {name: text})
    assert check(tmp_path, {name: text}, exception) == ""
