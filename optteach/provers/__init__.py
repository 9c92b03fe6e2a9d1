"""The makers of certificates. Nothing here needs to be trusted: `optteach.proof` checks what they make."""
