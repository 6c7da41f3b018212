import subprocess
import sys


def test_the_first_picture_needs_no_slow_library():
    slow = {"torch", "umap", "openTSNE", "sklearn", "scipy.optimize"}
    code = f"""
import sys, mvui.train.layout
from mvcore import runs
from mvcore.layout.shift import FullViews
from mvui.shell.state import START
full = runs.full_data(START)
FullViews(full, START.k).shift(runs.shown_data(START, full).observed)
runs.values_in_use(START)
print({slow} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
