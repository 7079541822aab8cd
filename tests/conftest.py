import os

import pytest
from hypothesis import HealthCheck, settings

# The tests run in parallel processes already.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "quick",
    max_examples=60,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
# For a long random search: HYPOTHESIS_PROFILE=fuzz pytest -m hypothesis
settings.register_profile(
    "fuzz", settings.get_profile("quick"), max_examples=20_000, derandomize=False
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except ImportError as error:
        if "WINEPREFIX" in os.environ and "_python_calamine" in str(error):
            pytest.skip("Wine 8 lacks bcryptprimitives.dll, which the workbook reader needs.")
        raise
