"""The Lessons page: six scenes, each with a few sentences, one control and a live result."""
