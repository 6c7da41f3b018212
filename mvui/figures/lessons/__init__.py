"""The pictures of the lessons, drawn large enough for the back of a room."""
