"""Page two: a bandit finds the number of clusters, pull by pull."""

import streamlit as st

from mvui.find_k import aftermath, sidebar, view, work
from mvui.shell import controls, jobs, page, text

page.start("Find k")
data = controls.data_sidebar()
settings = sidebar.search_settings()
complaint = sidebar.complaint(settings)

with st.container(horizontal=True, vertical_alignment="center", key="answer"):
    if st.button("Find k", type="primary", icon=":material/search:", disabled=bool(complaint)):
        work.start_search(data, settings)
    search = work.search_job()
    with st.container():
        if complaint:
            text.error(complaint)
        else:
            view.verdict(search, settings)

layout = work.layout_job(data, search.about.settings if search else settings)
if search:
    layouts = list(layout.items) if layout else []
    view.film(search, layouts)
    if search.result:
        aftermath.show(search, layouts, data)
    if layout:
        # Its end reruns the page, which moves the samples to their better places.
        jobs.watch(layout, lambda: None)
elif layout:
    view.preview(layout, data)
