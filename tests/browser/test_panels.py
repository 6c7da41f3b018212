import io

import numpy as np
import pandas as pd

from mvcore import MultiViewData
from mvcore.data.catalogue import make_mixture
from mvcore.runs import iter_run, load_run, save_run
from mvcore.runs.differences import moves
from mvcore.spec import RunSpec


def saved(k):
    plain = make_mixture(45, 3, (3, 4), separation=9, random_state=0)
    data = MultiViewData(
        plain.views,
        labels=np.array(["**a** <u>a</u>", "=1+1 <u>b</u>", "[c](c) <u>c</u>"])[plain.labels],
        sample_ids=[f"=A{i} <u>id</u> **x**" for i in range(45)],
        view_names=["<u>rna</u>", "[p](p)"],
    )
    spec = RunSpec(missing_rate=0.4, k=k, pretrain_epochs=1, align_epochs=1, latent_dim=2)
    *_, run = iter_run(spec, data)
    save_run(run, buffer := io.BytesIO())
    return run, buffer.getvalue()


def reopen(app, page, content):
    if not page.locator("input[type=file]").count():
        page.get_by_role("button", name="Open a saved run").click()
    file = {"name": "run.mvrun", "mimeType": "application/zip", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)


def test_saved_runs_are_replayed_inspected_compared_and_exported_with_text_as_text(app):
    (first, first_file), (second, second_file) = saved(3), saved(2)
    page = app.open()
    reopen(app, page, first_file[:-40])
    assert "damaged" in page.get_by_role("alert").inner_text()
    reopen(app, page, first_file)
    page.get_by_text("k = 3").wait_for()
    heading = page.locator(".mv-lead").inner_text()
    assert "data is not loaded" in heading and "settings have changed" not in heading
    assert "k=" not in page.url

    app.skip_to(page, "Match")
    points = app.traces(page, "film")[0]
    lowest = int(np.argmin(points["y"]))  # clear of the stars and the tool bar
    app.click_point(page, "film", index=lowest)
    card = page.locator(".mv-portrait")
    assert first.samples.sample_ids[points["customdata"][lowest]] in card.inner_text()
    assert "<u>rna</u>" in card.inner_text() and not page.locator("u").count()
    page.get_by_role("button", name="Close", exact=True).click()
    card.wait_for(state="detached")

    reopen(app, page, second_file)
    page.get_by_text("k = 2").wait_for()
    app.settle(page)
    page.get_by_role("tab", name="History").click()
    page.get_by_text("samples changed cluster").wait_for()
    assert page.locator(".mv-facts tr").nth(1).inner_text().split("\t") == [
        "Clusters (k)",
        "3",
        "2",
    ]
    changed = pd.read_csv(io.BytesIO(app.download(page, "changes")))
    assert len(changed) == moves(first, second).changed.sum() > 0
    assert changed["sample_id"].str.startswith("'=A").all()
    assert not page.locator("u").count()

    page.get_by_role("tab", name="Export").click()
    again = load_run(io.BytesIO(app.download(page, "Save the run")))
    assert np.array_equal(again.model.labels_, second.model.labels_)
    page.set_content(app.download(page, "Report").decode())
    page.locator("#confusion .ytick", has_text="[c](c) <u>c</u>").wait_for()
    assert not page.locator("u, a[href]").count()


def test_the_same_values_under_corrected_names_are_trained_anew(app):
    page = app.open("Your_data", pretrain_epochs=1, align_epochs=1, latent_dim=2)
    data = make_mixture(30, 2, (2, 2), separation=9, random_state=0)
    for attempt, feature in enumerate(("wieght", "weight")):
        tables = [
            pd.DataFrame(view, columns=[f"{feature}_{v}", "height"]).assign(label=data.labels)
            for v, view in enumerate(data.views)
        ]
        files = [
            {"name": f"table_{v}.csv", "mimeType": "text/csv", "buffer": text.encode()}
            for v, text in enumerate(table.to_csv(index=False) for table in tables)
        ]
        if attempt:
            page.get_by_role("link", name="Your data").click()
            page.get_by_text("In use on every page").wait_for()
        page.locator("input[type=file]").set_input_files(files)
        page.get_by_role("button", name="Use this data").wait_for()
        app.settle(page)
        app.press(page, "Train on it")
        page.get_by_role("tab", name="Features").click()
        page.locator("[data-key=features]").scroll_into_view_if_needed()
        page.locator("[data-key=features] .ytick", has_text=f"{feature}_0").wait_for()
