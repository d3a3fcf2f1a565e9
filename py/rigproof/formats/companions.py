"""What the names of the files beside a character or a clip end in."""

SIDECAR_SUFFIX = ".rig.json"
CONTACTS_SUFFIX = ".contacts.json"
