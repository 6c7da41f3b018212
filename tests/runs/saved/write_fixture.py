"""Write the fixture of the current saved-run format, and the results that it must keep giving.

Run this once for each new format version. A released version's files never change.
"""

import json
from pathlib import Path

from mvcore import MultiViewData, hide_views
from mvcore.data.catalogue import make_mixture
from mvcore.runs import iter_run, save_run
from mvcore.runs.saving import FORMAT_VERSION
from mvcore.spec import RunSpec

mixture = make_mixture(48, 3, (3, 4), separation=8, random_state=0)
data = MultiViewData(mixture.views, labels=mixture.labels, view_names=["left", "right"])
spec = RunSpec(missing_rate=0.3, k=3, latent_dim=3, pretrain_epochs=2, align_epochs=2)
*_, run = iter_run(spec, data.subset(slice(36)))
new = hide_views(data.subset(slice(36, None)), 0.5, random_state=0)
expected = {
    "labels": run.model.labels_.tolist(),
    "n_steps": len(run.steps),
    "new_views": [view.tolist() for view in new.views],
    "new_labels": run.model.predict(new).tolist(),
    "new_embedding": run.model.transform(new).round(5).tolist(),
}
path = Path(__file__).with_name(f"version_{FORMAT_VERSION}.mvrun")
save_run(run, path)
path.with_suffix(".json").write_text(json.dumps(expected) + "\n")
