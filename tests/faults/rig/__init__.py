"""What the fault tests and the long run share. `docs/reliability.md` describes the method."""
