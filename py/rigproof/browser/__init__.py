"""The live scenes. Only `main` touches PyScript; the rest is plain Python that also runs, and is tested, natively."""
