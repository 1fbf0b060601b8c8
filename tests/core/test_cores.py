"""Threads, and the limit on BLAS's own."""

import time

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from eigenfaces.cores import in_threads, one_blas_thread


def fewest_blas_threads():
    return min(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")


def test_results_keep_their_order():
    assert list(in_threads(lambda number: -number, range(100))) == [-n for n in range(100)]


def test_the_limit_lasts_until_the_last_user_leaves_even_after_an_error():
    if not any(each["user_api"] == "blas" for each in threadpool_info()):
        pytest.skip("this BLAS does not say how many threads it uses")
    with threadpool_limits(2, user_api="blas"):
        before = fewest_blas_threads()
        with one_blas_thread():
            with pytest.raises(ZeroDivisionError):
                list(in_threads(lambda number: 1 / number, [1, 0, 2]))
            assert fewest_blas_threads() == 1
        assert fewest_blas_threads() == before


def test_threads_that_overlap_leave_the_limit_as_it_was():
    def work(number):
        with one_blas_thread():
            time.sleep(0.01 * number)

    with threadpool_limits(2, user_api="blas"):
        before = threadpool_info()
        list(in_threads(work, [1, 3, 2]))
        assert threadpool_info() == before
