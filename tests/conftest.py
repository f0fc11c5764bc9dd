from hypothesis import HealthCheck, settings

_BASE = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
settings.register_profile("quick", _BASE, derandomize=True)
settings.register_profile("long", _BASE, max_examples=5000)
settings.load_profile("quick")
