"""K_Φ and membership in F_Φ under a general structure: convex programs, cutting planes and exact rounding."""
