"""Our reader of HTTP responses, against what http.client makes of the same bytes."""

import http.client
import random
import socket
import threading
import unittest
from contextlib import contextmanager, suppress

from src.engine.exchange import MAX_BODY, Address, exchange

REQUEST = b"GET / HTTP/1.1\r\n\r\n"
CHUNKED = b"HTTP/1.1 200 OK\r\ntransfer-encoding: Chunked\r\n\r\n"


@contextmanager
def answering(response):
    def serve():
        with suppress(OSError), listener.accept()[0] as connection:
            connection.recv(4096)
            connection.sendall(response)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve)
        thread.start()
        try:
            yield listener.getsockname()
        finally:
            thread.join()


def ours(response):
    with answering(response) as (host, port):
        status, headers, body = exchange(Address(host, port, False), REQUEST, 20)
    return status, headers["Retry-After"], body


def theirs(response):
    with answering(response) as (host, port):
        connection = http.client.HTTPConnection(host, port)
        connection.request("GET", "/")
        with connection.getresponse() as answer:
            read = answer.status, answer.headers["Retry-After"], answer.read()
        connection.close()
    return read


class Exchange(unittest.TestCase):
    def test_every_way_to_frame_a_body(self):
        dice = random.Random(3)
        for _ in range(60):
            pieces = [dice.randbytes(dice.choice([1, 17, 9000])) for _ in range(dice.randint(0, 3))]
            body = b"".join(pieces)
            chunks = b"".join(b"%X;note=1\r\n%b\r\n" % (len(each), each) for each in pieces)
            response = dice.choice([b"", b"HTTP/1.1 100 Continue\r\n\r\n"])
            response += dice.choice([b"HTTP/1.1 200 OK\r\n", b"HTTP/1.0 429\nretry-after:7\n"])
            response += dice.choice(
                [
                    b"\r\n" + body,
                    b"content-length: %d\r\n\r\n%bmore" % (len(body), body),
                    b"Transfer-Encoding: chunked\r\n\r\n%b0\r\nTrailer: x\r\n\r\n" % chunks,
                ]
            )
            self.assertEqual(ours(response), theirs(response))

    def test_a_response_that_is_broken_or_cut_is_refused(self):
        for response in (
            b"",
            b"SSH-2.0-OpenSSH\r\n",
            b"HTTP/1.1 200 OK\r\nContent-Le",
            b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n{}",
            b"HTTP/1.1 200 OK\r\nContent-Length: -1\r\n\r\n{}",
            b"HTTP/1.1 200 OK\r\n" + b"A: b\r\n" * 200 + b"\r\n{}",
            CHUNKED + b"2\r\n{}\r\n",
            CHUNKED + b"-2\r\n{}\r\n0\r\n\r\n",
        ):
            with self.subTest(response[:60]), self.assertRaises(ValueError):
                ours(response)

    def test_endless_chunks_are_not_all_read(self):
        chunk = b"10000\r\n" + b"x" * 0x10000 + b"\r\n"
        self.assertEqual(len(ours(CHUNKED + chunk * 40)[2]), MAX_BODY + 0x10000)
