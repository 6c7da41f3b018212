"""Mounts the browser code in web/, and packs figures for it. Nothing comes from another host."""

import base64
import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import plotly
import streamlit as st
import streamlit.components.v1 as components
from plotly.utils import PlotlyJSONEncoder

_WEB = Path(__file__).parent / "web"
_PLOTLY = Path(plotly.__file__).parent / "package_data"
# Browsers cache served files by address, so the address changes with the content.
_VERSION = hashlib.sha256(
    b"".join([plotly.__version__.encode(), *map(Path.read_bytes, sorted(_WEB.glob("*.js")))])
).hexdigest()[:10]

_component = st.components.v2.component(
    "mvui",
    js="""export default async (host) =>
        (await import(new URL(host.data.module, location.href))).default(host)""",
    isolate_styles=False,
)


def mount(module: str, key: str, data: dict[str, Any], **options: Any) -> Any:
    """Run the default export of ``web/MODULE.js`` on ``data``."""
    # Streamlit reserves the double underscore in a component's key.
    return _component(key=key.replace("__", "_-"), data={**data, **_addresses(module)}, **options)


def preload() -> None:
    """Have the browser load plotly now. A chart would ask for it only once the page is drawn."""
    script = "import('{module}').then(chart => chart.loadPlotly('{plotly}'))"
    with st.container(key="preload"):
        st.html(
            f"<script>{script.format(**_addresses('chart'))}</script>", unsafe_allow_javascript=True
        )


def pack(value: Any) -> str:
    """JSON in which numeric arrays travel as binary, in plotly's own notation."""
    return json.dumps(value, cls=_Encoder, separators=(",", ":"))


def _addresses(module: str) -> dict[str, str]:
    return {
        "module": f"{_serve('web', _WEB)}/{module}.js",
        "plotly": f"{_serve('plotly', _PLOTLY)}/plotly.min.js",
    }


def _serve(name: str, folder: Path) -> str:
    """Have Streamlit serve a folder over HTTP, which keeps 5 MB of plotly.js out of reruns."""
    served = components.declare_component(f"{name}-{_VERSION}", path=folder).name
    parts = (st.get_option("server.baseUrlPath").strip("/"), "component", served)
    return "/" + "/".join(filter(None, parts))


class _Encoder(PlotlyJSONEncoder):
    def default(self, obj: Any) -> Any:
        if not (isinstance(obj, np.ndarray) and obj.dtype.kind in "biuf" and obj.ndim in (1, 2)):
            return super().default(obj)
        if obj.dtype.kind == "b":
            obj = obj.astype(np.uint8)
        elif obj.dtype.kind in "iu" and obj.itemsize == 8:
            obj = obj.astype(np.int32)
        elif obj.dtype == np.float16:
            obj = obj.astype(np.float32)
        return {
            "dtype": obj.dtype.str[1:],
            "bdata": base64.b64encode(obj.tobytes()).decode(),
            "shape": ",".join(map(str, obj.shape)),
        }
