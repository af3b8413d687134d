"""Each statement of the paper as a property, a symbolic proof or a counterexample."""
