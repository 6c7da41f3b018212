"""MultiViewData, hiding views, sample data and preprocessing."""

from mvcore.data.multiview import MultiViewData, as_data

__all__ = ["MultiViewData", "as_data"]
