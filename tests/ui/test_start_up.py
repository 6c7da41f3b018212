import subprocess
import sys


def test_the_first_page_imports_no_slow_library():
    slow = {"torch", "umap", "openTSNE", "sklearn", "scipy.optimize"}
    code = f"import sys, mvui.train.layout; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
