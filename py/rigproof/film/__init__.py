"""A performed score as picture and sound, with the proofs that are read from them."""
