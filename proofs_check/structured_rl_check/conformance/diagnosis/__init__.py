"""Why an adapter fails: a mistake that reproduces its answers, and the traits that its failing cases share."""
