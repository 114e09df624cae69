"""A process that holds R through rpy2 and answers calls. Its parent can kill it when a fit hangs."""

import sys
from multiprocessing.connection import Connection
from pathlib import Path

import numpy as np


def serve(connection: Connection) -> None:
    import rpy2.rinterface as r

    r.initr()
    r.baseenv["source"](str(Path(__file__).with_suffix(".R")))
    while True:
        try:
            function, arguments = connection.recv()
        except EOFError:
            return
        # Everything crosses as doubles: rpy2 turns some integer types into strings.
        vectors = [
            r.FloatSexpVector.from_memoryview(memoryview(np.array(values, float).ravel())) for values in arguments
        ]
        answer = r.globalenv[function](*vectors)
        connection.send({name: list(values) for name, values in zip(answer.names, answer, strict=True)})


if __name__ == "__main__":
    serve(Connection(int(sys.argv[1])))
