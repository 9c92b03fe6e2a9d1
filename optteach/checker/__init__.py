"""The certificate checker. It shares no rule with the solvers, and computes with integers and fractions only."""
