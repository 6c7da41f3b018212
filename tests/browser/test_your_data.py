import numpy as np
import pandas as pd
from playwright.sync_api import expect

MARKUP = "<img src=x> **b** [l](http:x)"


def as_upload(name, text):
    return {"name": name, "mimeType": "text/csv", "buffer": text.encode()}


def upload(app, page, files):
    page.locator("input[type=file]").set_input_files([as_upload(*file) for file in files.items()])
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
    upload(app, page, {"a.csv": "id,u\np,1\np,2\n", "b.csv": "id,w\np,1\n"})
    page.get_by_role("alert").filter(has_text="Duplicate sample IDs in 'a': 'p'").wait_for()
    expect(page.get_by_test_id("stSidebar")).to_contain_text("In use: rna.csv and 2 more")
