"""FBX as glTF. A library parses the file into records (`Decoders.fbx`), and these modules say what the records mean."""

MAX_BYTES = 2**29  # of a binary file
