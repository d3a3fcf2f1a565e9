"""One module for each kind of scene, named as its `data-scene`. Its `Driver` joins a scene to its view on the page."""
