"""The public functions. Import them from `trailsmith`; each command calls one."""
