"""Rigproof proves that characters and their motion are right.

Importing this package loads nothing else: `rigproof.kinematics` needs NumPy alone, also in a browser.
"""
