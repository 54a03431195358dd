"""One script for each published table. Published values are only ever compared with."""
