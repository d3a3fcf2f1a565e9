"""The film's charts, as PNG bytes. Importing them imports matplotlib, so only the jobs that draw them do."""
