"""Learners, environments, runs over seeds, and regret."""
