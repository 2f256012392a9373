"""Links between cells that go through functions, loops, seeds and files."""

import pytest

from planning.notebooks.effects import builds_on


@pytest.mark.parametrize(
    ("cells", "linked"),
    [
        (["rows = []\ndef grow():\n    rows.append(2)", "grow()", "print(rows)"], True),
        (["d = {1: []}", "for v in d.values():\n    v.append(2)", "print(d)"], True),
        (["import random", "random.seed(1)", "print(random.random())"], True),
        (["x = 1", "open('o.txt', 'w').write('half')", "print(open('o.txt').read())"], True),
        (["x = 1", "print(open('in.csv').read())", "print(open('in.csv').read())"], False),
        (["rows = []\ndef size():\n    return len(rows)", "size()", "print(rows)"], False),
    ],
)
def test_whether_the_last_cell_builds_on_the_middle_one(cells, linked):
    assert (1 in builds_on(cells)[2]) == linked
