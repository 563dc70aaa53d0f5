import pytest

from buycast_models.parallel import one_blas_thread


@pytest.fixture(scope="session", autouse=True)
def blas_as_in_a_job():
    """Idle BLAS threads spin, which doubles the cost of training beside other tests."""
    with one_blas_thread():
        yield
