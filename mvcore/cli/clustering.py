"""What `mvcore cluster` does."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import typer

from mvcore.assessment import Covariates, relate_covariates
from mvcore.cli.console import FAILED, progress_bar, say, shows_progress
from mvcore.cli.inputs import anndata_source, check_paths, chosen_data
from mvcore.cli.options import reader_arguments
from mvcore.cli.outputs import deliver, deliver_table
from mvcore.data import MultiViewData
from mvcore.data.catalogue import CATALOGUE
from mvcore.errors import InputError
from mvcore.runs import Run, Status, Step, fit_run, iter_run, save_run, tables
from mvcore.runs.files import replacing
from mvcore.spec import SETTINGS, RunSpec

_STAGES = {"pretrain": "Pre-training", "align": "Aligning", "done": "Clustering"}


class Outputs(NamedTuple):
    table: Path | None
    run: Path | None
    archive: Path | None
    report: Path | None
    copy: Path | None  # of an .h5mu or .h5ad input


class CovariateFile(NamedTuple):
    path: Path | None
    time: str | None
    event: str | None


def cluster(
    files: list[Path],
    settings: dict[str, str],
    reader: dict[str, Any],
    outputs: Outputs,
    study: CovariateFile,
    quiet: bool,
) -> None:
    spec = RunSpec(**{name: SETTINGS[name].parse(text) for name, text in settings.items()})
    study = _checked(study, spec, outputs)
    check_paths([*files, *filter(None, [study.path])], reader, *outputs)
    original = outputs.copy and anndata_source(files, outputs.copy)
    data = chosen_data(spec, files, reader, quiet)
    with_frames = outputs.run or outputs.report or shows_progress(quiet)
    run = _fit_showing(spec, data, quiet) if with_frames else fit_run(spec, data)
    # The table comes first, so that no other output can cost it.
    delivered = [deliver_table(tables.clusters(run), outputs.table)]
    if outputs.run:
        delivered.append(deliver(partial(save_run, run), outputs.run, ".mvrun"))
    if outputs.archive:
        delivered.append(deliver(partial(_write_archive, run), outputs.archive, ".zip"))
    if original and outputs.copy:
        from mvcore.runs.write_back import write_back

        write = partial(write_back, run, original, match_ids=reader.get("match_ids"))
        delivered.append(deliver(write, outputs.copy, outputs.copy.suffix))
    if not quiet:
        say(_summary(run))

    # Bad covariates cost their own part of the results, and nothing else.
    covariates, refusal = None, None
    try:
        covariates = _relate(run, study, reader.get("match_ids"), quiet)
    except InputError as error:
        refusal = InputError(f"{error} The clusters are written, without the covariates.")
    if outputs.report:
        report = _report(run, files, reader, covariates, quiet)
        delivered.append(deliver(partial(_write_bytes, report), outputs.report, ".html"))
    if refusal:
        raise refusal
    if not all(delivered):
        raise typer.Exit(FAILED)


def _checked(study: CovariateFile, spec: RunSpec, outputs: Outputs) -> CovariateFile:
    """A sample's report has the sample's own covariates, unless others are given."""
    sample = CATALOGUE.get(spec.sample or "")
    if sample and sample.covariates and not study.path and (outputs.report or study.time):
        columns = study[1:] if any(study[1:]) else sample.survival or (None, None)
        study = CovariateFile(sample.covariates, *columns)
    if any(study[1:]) and not all(study):
        raise InputError("Survival needs all of --covariates FILE, --time and --event.")
    return study


def _relate(
    run: Run, study: CovariateFile, match_ids: str | None, quiet: bool
) -> Covariates | None:
    if study.path is None:
        return None
    ids, clusters = run.samples.sample_ids, run.model.labels_
    covariates = relate_covariates(
        study.path, ids, clusters, study.time, study.event, match_ids=match_ids
    )
    if not quiet:
        say("\n".join(x.statement for x in (covariates, covariates.survival) if x))
    return covariates


def _report(
    run: Run, files: list[Path], reader: dict[str, Any], covariates: Covariates | None, quiet: bool
) -> bytes:
    from mvcore.io import load_call
    from mvui.figures.report import html_report  # the one exception in the import contract

    assert run.assessment
    # The report itself says when there are too few samples to refit.
    with progress_bar("Refitting", quiet) as show, suppress(InputError):
        for name, work in (
            ("views", run.assessment.iter_views),
            ("subsamples", run.assessment.iter_stability),
        ):
            for share in work():
                show(description=f"Refitting: {name}", completed=round(100 * share), total=100)
    source = load_call([str(file) for file in files], reader_arguments(reader)) if files else None
    with progress_bar("Drawing the report", quiet):
        return html_report(run, None, source, covariates).encode(errors="replace")


def _fit_showing(spec: RunSpec, data: MultiViewData, quiet: bool) -> Run:
    with progress_bar("Starting", quiet) as show:
        for event in iter_run(spec, data):
            if isinstance(event, Status):
                show(description=event.message)
            elif isinstance(event, Step):
                frame = event.frame
                show(description=_STAGES[frame.stage], completed=frame.epoch, total=frame.n_epochs)
    assert isinstance(event, Run)
    return event


def _write_archive(run: Run, path: Path) -> None:
    _write_bytes(tables.to_zip(run), path)


def _write_bytes(content: bytes, path: Path) -> None:
    with replacing(path) as file:
        file.write(content)


def _summary(run: Run) -> str:
    assert run.assessment
    observed = run.samples.observed
    shown = [name for name in ("acc", "nmi", "silhouette") if name in run.scores]
    return (
        f"{len(observed):,} samples in {run.k} clusters"
        f"{' (k found by the bandit)' if run.spec.k is None else ''}; "
        f"{(~observed.all(axis=1)).mean():.0%} lack a view. "
        + ", ".join(f"{name} {run.scores[name]:.3f}" for name in shown)
        + f"\n{run.assessment.statement}"
    )
