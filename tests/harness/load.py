import threading

from .server import wait_until


class Load:
    """Repeats each action on a thread of its own, as a context manager. An action that returns
    False ends its thread. The first exception is raised again on leaving."""

    MAX_ROUNDS = 1_000_000

    def __init__(self, *actions):
        self._rounds = [0] * len(actions)
        self._errors = []
        self._stop = threading.Event()
        self._threads = [
            threading.Thread(target=self._repeat, args=pair) for pair in enumerate(actions)
        ]

    def _repeat(self, index, action):
        try:
            while not self._stop.is_set() and self._rounds[index] < self.MAX_ROUNDS:
                if action() is False:
                    return
                self._rounds[index] += 1
        except BaseException as error:
            self._errors.append(error)

    def advance(self, rounds=2):
        """Waits until every action has run so many more times."""
        goals = [done + rounds for done in self._rounds]
        wait_until(lambda: self._errors or all(map(int.__ge__, self._rounds, goals)))
        if self._errors:
            raise self._errors[0]

    def __enter__(self):
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        for thread in self._threads:
            thread.join()
        if self._errors:
            raise self._errors[0]
