"""The claims themselves, by topic. `catalogue` finds every claim that these modules define."""
