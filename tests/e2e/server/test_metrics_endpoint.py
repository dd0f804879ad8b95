import contextlib
import http.client
import socket

import pytest

REQUEST = b"GET /metrics HTTP/1.1\r\nHost: localhost\r\n\r\n"


def fetch(server, method="GET", path="/metrics"):
    # Shorter than the time after which an idle connection is closed.
    connection = http.client.HTTPConnection(server.metrics_address, timeout=8)
    with contextlib.closing(connection):
        connection.request(method, path)
        response = connection.getresponse()
        return response.status, response.read().decode()


@pytest.mark.parametrize("sent", [b"", REQUEST[:-2], REQUEST * 200], ids=["idle", "slow", "deaf"])
def test_other_connections_delay_no_scrape_and_no_exit(key_dir, serve, sent):
    server = serve(key_dir)
    descriptors = server.metric("process_open_fds")
    host, port = server.metrics_address.split(":")
    with contextlib.ExitStack() as stack:
        for _ in range(100):
            other = stack.enter_context(socket.socket())
            other.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
            other.settimeout(8)
            other.connect((host, int(port)))
            other.sendall(sent)
        status, text = fetch(server)
        assert status == 200 and "pqbatch_build_info" in text
        assert server.metric("process_open_fds") <= descriptors + 16
        server.process.terminate()
        assert server.process.wait(8) == 0


def test_only_metrics_are_served(server):
    assert fetch(server, path="/metrics?name=x")[0] == 200
    assert fetch(server, path="/")[0] == 404
    assert fetch(server, method="DELETE")[0] == 405
    before = server.metric("exposer_scrapes_total")
    assert server.metric("exposer_scrapes_total") == before + 1
