import signal

from hypothesis import HealthCheck, settings

_BASE = settings(deadline=None, database=None, suppress_health_check=list(HealthCheck))
settings.register_profile("quick", _BASE, derandomize=True)
settings.register_profile("long", _BASE, max_examples=5000)
settings.load_profile("quick")

# Background jobs start with Ctrl-C ignored, and the tests that send it would wait forever.
signal.signal(signal.SIGINT, signal.default_int_handler)
