from hypothesis import HealthCheck, settings

from optteach.jit import always_compile

always_compile()  # tests/jit covers the uncompiled forms

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
