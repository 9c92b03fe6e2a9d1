"""The makers of certificates. Nothing here needs to be trusted: `optteach.checker` checks what they make."""
