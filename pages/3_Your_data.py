"""Upload your own files, check how they were read, and use them on every page."""

import streamlit as st

from mvui.shell import page, state, text
from mvui.your_data import batch, corrections, understood

page.start("Your data")
files = batch.file_list()
now_using = st.sidebar.empty()

if not files.files:
    understood.welcome()
else:
    with st.spinner("Reading…"):
        attempt = files.attempt()
    with st.sidebar:
        corrections.sidebar(files, attempt.outline)
    if isinstance(reading := attempt.result, str):
        corrections.refusal(files, reading)
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            understood.headline(reading)
            used = batch.in_use(reading)
            label = "In use on every page" if used else "Use this data"
            st.button(label, disabled=used, on_click=batch.use, args=(files, reading))
            if st.button("Train on it", type="primary"):
                if not used:
                    batch.use(files, reading)
                state.train()
        understood.remarks(files.corrections, attempt.options, reading)
        understood.show(reading)
        with st.expander("The same in Python"):
            st.code(f"import mvcore\n\ndata = {files.call()}", wrap_lines=True)

now_using.caption(f"In use: {text.code(state.data_title())}")
