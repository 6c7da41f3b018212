import subprocess
import sys


def test_the_first_picture_and_the_first_lesson_need_no_slow_library():
    slow = {"torch", "umap", "openTSNE", "sklearn", "scipy.optimize"}
    code = f"""
import sys, mvui.train.layout
from mvcore import runs
from mvcore.layout.shift import FullViews
from mvui.lessons.catalogue import LESSONS
from mvui.shell.state import START
full = runs.full_data(START)
FullViews(full, START.k).shift(runs.shown_data(START, full).observed)
runs.values_in_use(START)
[one.answer(one.values[-1]) for one in LESSONS.values() if not one.needs_torch]
print({slow} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
