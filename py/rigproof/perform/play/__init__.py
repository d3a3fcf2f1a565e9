"""The action "play": a clip that has been retargeted to an actor, performed from where that actor stands."""
