"""Seconds for the verdict and each piece of evidence, on half-incomplete HandWritten.

python -m benchmarks.evidence
"""

import mvcore
from benchmarks.timing import print_table, timed
from mvcore.runs import fit_run
from mvcore.spec import RunSpec
from mvui.figures.report import html_report


def main() -> None:
    run = fit_run(RunSpec(sample="handwritten", missing_rate=0.5, k=10))
    # Another seed than that of the run's scores, so that the untrained space is built anew.
    report, seconds = timed(mvcore.assess, run.model, run.data, None, 1)
    rows = [("verdict", seconds)]
    rows += [(name, timed(getattr, report, name)[1]) for name in ("stability", "views")]
    rows.append(("HTML report, with its own refits", timed(html_report, run)[1]))
    print_table(("Step", "Seconds"), ((name, f"{seconds:.2f}") for name, seconds in rows))


if __name__ == "__main__":
    main()
