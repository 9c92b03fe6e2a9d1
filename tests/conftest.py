from hypothesis import HealthCheck, settings

from optteach.jit import always_compile, compiler

always_compile()  # tests/jit covers the uncompiled forms
compiler._Announcer.said = True  # or the note would land in whichever test compiles first

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
