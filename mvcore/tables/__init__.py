"""What tables mean, for files and DataFrames alike.

``interpret`` is the path: find each ``header``, weigh the ``keys`` that may name the samples by
the ``evidence`` of all tables, stand each table ``upright``, give its ``columns`` their roles, and
``join`` the resulting blocks.
"""
