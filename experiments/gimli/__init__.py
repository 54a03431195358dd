"""The security analysis of the Gimli paper (Bernstein et al., CHES 2017)."""
