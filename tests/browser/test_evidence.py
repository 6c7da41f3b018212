def upload(page, text):
    file = {"name": "clinic.csv", "mimeType": "text/csv", "buffer": text.encode()}
    page.locator(".st-key-covariates_file input[type=file]").set_input_files(file)


def test_the_verdict_its_evidence_covariates_and_view_weights(app):
    page = app.open(sample="plane", k=4, missing_rate=0, pretrain_epochs=1, align_epochs=1)
    app.press(page, "Train")
    page.get_by_text("The data has clusters").wait_for()
    page.get_by_role("tab", name="Evidence").click()
    parts = page.locator(".st-key-evidence_part")

    parts.get_by_text("Covariates").click()
    upload(page, "id,age\nx,41.5\ny,52.5\n")
    assert "ID" in page.get_by_role("alert").inner_text()
    rows = "".join(f"{i},<u>{i % 2}</u>,{i - 1},1\n" for i in range(600))
    upload(page, f"sample_id,<u>arm</u>,days,died\n{rows}")
    page.get_by_text("of 2 covariates").wait_for()
    app.choose(page, "Survival time", "days")
    app.choose(page, "Event (1) or censored (0)", "died")
    page.get_by_text("negative times").wait_for()
    assert len(app.traces(page, "associations")[0]["x"]) == 2 and not page.locator("u").count()

    parts.get_by_text("Each view").click()
    assert len(app.traces(page, "contributions")[0]["x"]) == 2
    grid = page.get_by_test_id("stDataFrame")
    grid.scroll_into_view_if_needed()
    grid.dblclick(position={"x": 0.6 * grid.bounding_box()["width"], "y": 52})
    page.locator("#portal input").fill("3")
    page.keyboard.press("Enter")
    app.settle(page)
    app.press(page, "Train with these")
    page.wait_for_url("**view_weights=Sensor*3*")
