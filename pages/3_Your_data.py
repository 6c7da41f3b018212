"""Upload your own files, check how they were read, and use them on every page."""

import streamlit as st

from mvcore.errors import InputError
from mvui.shell import page, state, text
from mvui.your_data import batch, understood
from mvui.your_data.corrections import corrections

page.start("Your data")
files = batch.uploader()
now_using = st.sidebar.empty()

if files is None:
    understood.welcome()
else:
    if not st.session_state["your_files"]:
        st.caption(f"Read earlier: {', '.join(map(text.code, files.names))}")
    try:
        with st.sidebar:
            options = corrections(files)
        with st.spinner("Reading…"):
            reading = files.read(options)
    except InputError as error:
        text.error(str(error))
        text.note("The data in use has not changed. The sidebar has each option by its name.")
    else:
        with st.container(horizontal=True, vertical_alignment="center"):
            understood.headline(reading)
            used = batch.in_use(reading)
            st.button(
                "In use on every page" if used else "Use this data",
                disabled=used,
                on_click=batch.use,
                args=(files, reading, options),
            )
            if st.button("Train on it", type="primary"):
                if not used:
                    batch.use(files, reading, options)
                state.train()
        understood.show(reading)
        with st.expander("The same in Python"):
            st.code(f"import mvcore\n\ndata = {files.call(options)}", wrap_lines=True)

now_using.caption(f"In use: {text.code(state.data_title())}")
