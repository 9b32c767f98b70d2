# SPDX-License-Identifier: GPL-2.0-only
"""The check of the layers refuses what it is there to refuse."""
import shutil
import subprocess

import pytest

from harness import ROOT


def check_with(folder, file, line):
    for part in "user", "bpf":
        shutil.copytree(ROOT / part, folder / part)
    (folder / file).parent.mkdir(exist_ok=True)
    with open(folder / file, "a") as source:
        print(line, file=source)
    return subprocess.run([ROOT / "scripts/check-layers"], cwd=folder,
                          capture_output=True, text=True)


def test_a_lower_layer_may_be_included(tmp_path):
    result = check_with(tmp_path, "user/view/new.c", '#include "model/hist.h"')
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("file, line", [
    ("user/model/new.h", '#include "bpf/shared.h"'),
    ("user/model/new.h", '#include "kmod/keys.h"'),
    ("user/analysis/new.c", '#include "view/words.h"'),
    ("user/view/text/new.c", "#include <bpf/libbpf.h>"),
    ("user/view/text/new.c", '#include "ops/rows.h"'),
    ("user/cmd/new.c", '#include "iova.skel.h"'),
    ("user/ops/ops.h", '#include "trace/tracer.h"'),
    ("user/analysis/new.c", 'strcmp(key->op, "alloc_iova");'),
    ("user/trace/new.c", "op == &store_operation;"),
    ("user/view/new.c", 'strcmp(key->tree, "maple");'),
    ("user/unheard_of/new.c", ""),
])
def test_a_breach_is_named(tmp_path, file, line):
    result = check_with(tmp_path, file, line)
    assert result.returncode != 0
    assert file.rpartition("/")[0] in result.stderr
    assert line in result.stderr
