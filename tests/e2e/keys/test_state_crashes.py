"""No crash of a command leaves a name's files at odds with each other."""

import shutil

from harness import ROOT, keygen
from key_tools import keys, listing
from test_durability import KEYGEN, with_fault_at_each_call

STEPS = "fsync|rename.*|unlink.*"


def test_kill_9_while_a_names_first_key_is_added(key_dir):
    outcomes = set()
    for _, trial in with_fault_at_each_call("signal=KILL", KEYGEN, key_dir, only=STEPS):
        stored = "k/1" in listing(trial)
        outcomes.add(((trial / "k.state").exists(), stored))
        assert keygen(trial, "k", "mlkem768") == ("k/2" if stored else "k/1")
    assert outcomes == {(False, False), (True, False), (True, True)}


def test_kill_9_while_a_state_leaves_format_1(key_dir):
    shutil.copytree(ROOT / "tests/fixtures/key-files-1", key_dir, dirs_exist_ok=True)
    disable = ["disable", "orders/1"]
    outcomes = set()
    for _, trial in with_fault_at_each_call("signal=KILL", ["keys", *disable], key_dir, only=STEPS):
        first, *others = [row[1] for row in listing(trial).values()]
        assert others == ["enabled", "disabled", "destroyed"]
        outcomes.add(first)
        keys(trial, *disable)
        assert len(list(trial.glob("*.mark"))) == 1
    assert outcomes == {"enabled", "disabled"}
