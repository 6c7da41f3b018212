"""Page two: a bandit finds the number of clusters, pull by pull."""

import streamlit as st

from mvui.find_k import sidebar, view, work
from mvui.shell import controls, jobs, page

page.start("Find k")
data = controls.data_sidebar()
settings = sidebar.search_settings()

with st.container(horizontal=True, vertical_alignment="center"):
    if st.button("Find k", type="primary", icon=":material/search:"):
        work.start_search(data, settings)
    search = work.search_job()
    view.verdict(search, settings)

layout = work.layout_job(data)
if search:
    layouts = list(layout.items) if layout else []
    view.film(search, layouts)
    if search.result:
        view.every_k(search, layouts, data)
    if layout:
        # Its end reruns the page, which moves the samples to their better places.
        jobs.watch(layout, lambda: None)
elif layout:
    view.preview(layout, data)
