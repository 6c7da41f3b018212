"""A script that repeats a run through the public API."""

from mvcore.runs.fitting import model_settings
from mvcore.runs.record import Run


def as_python(run: Run, source: str | None = None) -> str:
    """Python source that leaves the run's clusters in ``labels``.

    For the user's own data, ``source`` is the call that reads it, from ``mvcore.io.load_call``.
    """
    spec = run.spec
    if spec.sample is not None:
        lines = [f"data = mvcore.load_sample({spec.sample!r})"]
    elif source:
        lines = ["# Run this in the folder that holds your files.", f"data = {source}"]
    else:
        lines = ["# Put in the names of your files.", "data = mvcore.load('a.csv', 'b.csv')"]
    if spec.missing_rate:
        lines.append(
            f"data = mvcore.hide_views(data, {spec.missing_rate!r}, "
            f"mechanism={spec.mechanism!r}, random_state={spec.seed})"
        )
    if spec.sample is None:
        lines += [
            f"if not data.fingerprint.startswith({run.samples.fingerprint[:12]!r}):",
            "    print('These values differ from those of the original run.')",
        ]
    lines.append("")
    if spec.k is None:
        lines.append(f"# mvcore.BanditClustering(random_state={spec.seed}) found k = {run.k}.")
    settings = {"n_clusters": run.k, **model_settings(spec), "random_state": spec.seed}
    arguments = ", ".join(f"{name}={value!r}" for name, value in settings.items())
    lines += [
        f"model = mvcore.CPSPAN{'' if spec.recipe == 'tuned' else f'.{spec.recipe}'}({arguments})",
        "labels = model.fit_predict(data)",
        "print(labels)",
    ]
    return "\n".join(["import mvcore", "", *lines, ""])
