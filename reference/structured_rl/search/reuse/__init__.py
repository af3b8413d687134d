"""What one step of DEL can reuse from the last. Floats propose, integers prove, and no decision ever changes."""
