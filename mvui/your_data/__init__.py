"""The "Your data" page: upload files, see what was understood, correct it and use it."""
