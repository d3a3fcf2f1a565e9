"""Bytes to data and back. Nothing here touches the file system: callers hand in bytes."""
