"""From a score to motion: body plans, the stepper, and the proofs measured on what it wrote."""
