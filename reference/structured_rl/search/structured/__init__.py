"""K_Φ and membership in F_Φ under a general structure. Nothing here decides an answer: the witnesses check it all.

V_z(η) is the least Σ η KL over the models of Φ that meet the target of the pair z. From the outside in:

- `bound` and `membership` are the two entry points.
- `planes` alternates between the cheapest rates that the known confusing models allow, and their closest models.
- `cases` bounds one V_z(η). It takes on the conditions of its `regions` only as models break them.
- `convex` solves the convex program of those conditions. `systems` writes them as linear rows, `scaling` and `newton`
  solve in floats, and `rounding` makes the model exact. `faces` takes over where floats cannot tell.
- `arguments` turns the solver's multipliers into a proved bound.
"""
