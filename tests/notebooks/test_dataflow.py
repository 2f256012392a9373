"""Which names a cell touches, and which earlier cells it needs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from planning.notebooks.dataflow import depends, names


@pytest.mark.parametrize(
    ("code", "defines", "changes", "uses"),
    [
        ("import os.path, pandas as pd\nfrom a import b", "os pd b", "", ""),
        ("df = df.dropna()", "df", "", "df"),
        ("a, *b = c\nd: int = a\ne: int", "a b d", "", "c int"),
        ("n += 1", "n", "", "n"),
        ("df['x'] = y", "", "df", "df y"),
        ("df.loc[0, 'x'] += 1", "", "df", "df"),
        ("df.x = 1\ndel old", "", "df old", "df old"),
        ("df.dropna(inplace=True)\nb.dropna(inplace=False)", "", "df", "df b"),
        ("rows.append(1)\nmodel.fit(X)", "", "rows model", "rows model X"),
        ("df.copy().update(a)", "", "", "df a"),
        ("rows = []\nrows.append(1)", "rows", "", ""),
        ("[x * k for x in xs if (y := x)]", "y", "", "k xs"),
        ("for i in items:\n    with f(i) as g:\n        g", "i g", "", "items f"),
        ("def f(a, b=c):\n    d = a\n    return d + e", "f", "", "c e"),
        ("class A(B):\n    x = 1\n    def f(self): return z", "A", "", "B z"),
        ("g = lambda row: row + k", "g", "", "k"),
        ("try:\n    a\nexcept E as error:\n    error", "", "", "a E"),
        ("match a:\n    case [b, *c]: b", "b c", "", "a"),
        ("if a:\n    b = 1\nb", "b", "", "a b"),
        ("%matplotlib inline\n!ls\nfiles = !ls\ndf?\n%time b = a", "files b", "", "a"),
        ("%%time\nb = (a\n  % 2)", "b", "", "a"),
        ("%%bash\nx=1", "", "", ""),
        ("b = await a", "b", "", "a"),
        ("import numpy as np\na, b = f(\ndf['x'] = 1", "np a b", "df", "df"),
    ],
)
def test_names(code, defines, changes, uses):
    assert names(code) == (set(defines.split()), set(changes.split()), set(uses.split()))


@pytest.mark.parametrize(
    ("cells", "needed"),
    [
        (["df = 1", "df['x'] = 2", "df.head()", "df.plot()"], {0, 1}),
        (["df = 1", "df['x'] = 2", "df = 3", "df"], {2}),
        (["a = 1", "b = a", "b"], {1}),
        (["import numpy as np", "np.append(a, 1)", "np.pi"], {0}),
        (["def f(): return g()", "def g(): return k", "k = 1", "f()"], {0, 1, 2}),
        (["a = 1", "if b:\n    a = 2", "a"], {0, 1}),
        (["a = 1", "a = (", "a"], {1}),
        (["a = 1", "print(b)"], set()),
    ],
)
def test_what_the_last_cell_needs(cells, needed):
    assert depends(cells)[-1] == needed


@given(st.lists(st.text("ab=.[]()%!?\n \x00:1,") | st.just("-" * 20_000 + "a"), max_size=5))
def test_any_cells_need_only_earlier_ones(cells):
    for index, needed in zip(range(len(cells)), depends(cells), strict=True):
        assert needed <= set(range(index))
