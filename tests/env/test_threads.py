import signal
import sys
import threading
import time

import pytest

from jollycat_env.threads import in_threads


def test_items_are_worked_on_at_the_same_time_and_come_back_in_order():
    meeting = threading.Barrier(3, timeout=60)

    def work(item):
        meeting.wait()
        return -item

    assert in_threads(work, range(9), 3) == [-item for item in range(9)]


def test_work_may_itself_use_threads():
    sums = in_threads(lambda count: sum(in_threads(abs, range(count), 2)), range(5), 2)
    assert sums == [0, 0, 1, 3, 6]


def test_an_error_in_another_thread_reaches_the_caller():
    meeting = threading.Barrier(2, timeout=60)

    def work(item):
        meeting.wait()
        if threading.current_thread() is not threading.main_thread():
            raise KeyError(item)

    with pytest.raises(KeyError):
        in_threads(work, range(2), 2)


@pytest.mark.skipif(sys.platform == "win32", reason="needs pthread_kill")
def test_no_thread_is_still_at_work_when_ctrl_c_is_raised():
    meeting, finished, main = threading.Barrier(2, timeout=60), [], threading.main_thread()

    def work(item):
        meeting.wait()
        if threading.current_thread() is not main:
            for _ in range(2):
                time.sleep(0.05)
                signal.pthread_kill(main.ident, signal.SIGINT)
            time.sleep(0.05)
            finished.append(item)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            in_threads(work, range(2), 2)
        assert finished
    finally:
        signal.signal(signal.SIGINT, before)
