import io

import numpy as np
import pandas as pd
import scipy.io
from playwright.sync_api import expect

MARKUP = "<img src=x> **b** [l](http:x)"


def as_upload(name, content):
    buffer = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": "text/csv", "buffer": buffer}


def remove(app, page, name):
    button = page.locator(".st-key-file_list button:visible", has_text=name)
    button.click()
    button.wait_for(state="detached")
    app.settle(page)


def upload(app, page, files):
    box = page.locator("input[type=file]").element_handle()
    box.set_input_files([as_upload(*file) for file in files.items()])
    page.wait_for_function("box => !box.isConnected", arg=box)  # an empty one takes its place
    for name in files:
        page.locator(".st-key-file_list button:visible", has_text=name).wait_for()
    app.settle(page)


def tables():
    rng = np.random.default_rng(0)
    ids = pd.Index([f"{i:04}" for i in range(89)] + [MARKUP], name="sample")
    classes = np.arange(90) % 3
    rna, protein = (
        pd.DataFrame(
            6 * rng.normal(size=(3, w))[classes] + rng.normal(size=(90, w)), ids
        ).add_prefix(prefix)
        for w, prefix in ((8, "gene "), (5, "protein "))
    )
    labels = pd.Series(np.array(["Basal", "Her2", MARKUP])[classes], ids, name=MARKUP)
    return labels, {
        "rna.csv": rna.assign(batch=classes % 2).to_csv(sep=";", decimal=","),
        "**protein**.csv": protein.iloc[:60].sample(frac=1, random_state=0).T.to_csv(),
        "labels.csv": labels[::-1].to_csv(),
    }


def test_tables_with_ids_go_from_upload_to_downloaded_labels(app):
    labels, files = tables()
    page = app.open("Your_data")
    upload(app, page, files)
    main = page.get_by_test_id("stMain")
    page.get_by_text("90 samples in 2 views").wait_for()
    expect(main).to_contain_text(f"Labels from '{MARKUP}' in 'labels': 3 classes")
    expect(main.locator("tr", has_text="**protein**").first).to_contain_text(
        "605column namescolumns"
    )
    assert app.traces(page, "overlap")[0]["z"] == [[90, 60], [60, 60]]
    assert main.locator("img[src=x], a[href='http:x']").count() == 0

    page.get_by_text("Columns", exact=True).first.click()
    app.choose(page, "Leave out", "batch")
    page.keyboard.press("Escape")
    main.locator("tr", has_text="as asked").wait_for()

    page.get_by_role("button", name="Train on it").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download labels").click()
    found = pd.read_csv(download.value.path(), dtype={"sample_id": str}).set_index("sample_id")
    assert sorted(found.index) == sorted(labels.index)
    assert sorted(pd.crosstab(found["cluster"], labels).to_numpy().ravel())[-3:] == [30, 30, 30]

    page.get_by_role("link", name="Your data").click()
    page.get_by_role("button", name="In use on every page").wait_for()
    upload(app, page, {"rna.csv": "sample,u\n0001,1\n0001,2\n"})
    page.get_by_role("alert").filter(has_text="Duplicate sample IDs in 'rna': '0001'").wait_for()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("In use: rna.csv and 2 more")

    # The same name replaces, and the other files and the correction have lasted.
    upload(app, page, {"rna.csv": files["rna.csv"]})
    page.get_by_text("90 samples in 2 views").wait_for()
    remove(app, page, "labels.csv")
    expect(main).to_contain_text("No labels")
    expect(main.locator("tr", has_text="as asked")).to_contain_text("batch")


def test_refusals_and_pickers_fit_the_files(app):
    rng, page = np.random.default_rng(0), app.open("Your_data")
    main, sidebar = page.get_by_test_id("stMain"), page.get_by_test_id("stSidebar")
    genes = pd.DataFrame(rng.normal(size=(6, 12)), ["TP53", "MYC", "AKT", "ATM", "APC", "KIT"])
    files = {
        f"{name}.csv": genes.rename(columns=lambda i, e=end: f"TCGA-OR-A{i:03}-{e}").to_csv()
        for name, end in (("rna", "11R"), ("cnv", "11D"))
    }
    upload(app, page, files)
    expect(page.get_by_role("alert")).to_contain_text("“Match IDs: Loosely” joins them")
    app.press(page, "Match IDs: Loosely")
    page.get_by_text("12 samples in 2 views").wait_for()
    page.get_by_text("Columns", exact=True).first.click()
    app.choose(page, "Leave out", "MYC")
    page.keyboard.press("Escape")
    main.locator("tr", has_text="as asked").first.wait_for()

    for name in files:
        remove(app, page, name)
    folds = np.stack([np.ones((12, 2)), np.tri(12, 2)], axis=2)
    x, classes = genes.T.to_numpy(), np.arange(12)
    variables = {"X1": x, "X2": x[:, :4], "y": classes % 2, "site": classes % 3, "masks": folds}
    scipy.io.savemat(mat := io.BytesIO(), variables)
    upload(app, page, {"study.mat": mat.getvalue()})
    expect(main).to_contain_text("“Fold of the mask” picks another")
    expect(sidebar).not_to_contain_text("Text format")
    app.choose(page, "Fold of the mask", "1")
    app.choose(page, "Labels", "site")
    expect(main).to_contain_text("8% incomplete. Labels from 'site' in 'study.mat': 3 classes")
    expect(main).to_contain_text("Training starts with k = 3")
