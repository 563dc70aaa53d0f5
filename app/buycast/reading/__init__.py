"""An uploaded file as frames of events or of table rows. `files.read_file` is the way in."""
