"""Node, the pinned npm packages and the FBX parser made from them. Each installs itself when it is first needed."""
