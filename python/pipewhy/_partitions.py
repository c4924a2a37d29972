"""Carries the engine's messages to the partitions of a dataset, on a cluster or on this machine."""

import os
import uuid
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Self

from pipewhy import _core, _frames
from pipewhy._checks import mistake
from pipewhy._libraries import Foreign, is_a
from pipewhy._unused import NO_COLUMNS, Unused
from pipewhy.errors import PipeWhyError, Reason

Message = list[bytes]
Graph = dict[Hashable, Any]


def is_collection(data: object) -> bool:
    return is_a(data, "dask.array", "Array") or is_a(data, "dask.dataframe", "DataFrame", "Series")


def graph_of(collection: Foreign) -> tuple[Graph, list[Hashable]]:
    """Its tasks, and the keys of its partitions in the order of their rows."""
    if is_a(collection, "dask.array", "Array"):
        whole_rows = collection.rechunk(dict.fromkeys(range(1, collection.ndim), -1))
        parts = whole_rows.to_delayed().ravel()
    else:
        parts = collection.to_delayed()
    return dict(parts[0].__dask_graph__()), [part.key for part in parts]


def culled(graph: Graph, keys: list[Hashable]) -> Graph:
    from dask.optimization import cull

    return dict(cull(graph, keys)[0])


def task_failed(error: Exception) -> PipeWhyError:
    """Names just the type of the error, whose text could quote a value."""
    if type(error).__name__ == "KilledWorker":
        return PipeWhyError(Reason.WORKER_DIED, "a task has ended every worker that tried it")
    return PipeWhyError(
        Reason.TASK_FAILED,
        f"a Dask task raised {type(error).__name__}",
        "Compute the collection by itself to see the error.",
    )


def _serve(request: Message, unused: Unused, partition: object = None) -> Message:
    return _core.serve_partition(request, lambda: _frames.opener(partition, None, (), unused)())


def _without_buckets(reply: Message) -> Message:
    return reply[: _core.FIRST_ANSWER]


def _bucket(index: int, reply: Message) -> bytes:
    return reply[_core.FIRST_ANSWER + index] if len(reply) > _core.FIRST_ANSWER else b""


def _sift(keyed: bool, old: list[bytes], new: list[bytes]) -> Message:
    return _core.sift_bucket(keyed, old, new)


def _task_name(step: str) -> str:
    """A new one each time, so that a scheduler never answers with what an earlier read saw."""
    return f"pipewhy-{step}-{uuid.uuid4().hex}"


class Partitions:
    """The other end of `Partitions` in src/engine/frames/partitioned_table.h."""

    def __init__(
        self,
        client: Foreign,
        graph: Graph,
        keys: list[Hashable],
        files: Sequence[Sequence[bytes]] = (),
        unused: Unused = NO_COLUMNS,
    ) -> None:
        self.files = files  # Each one's path, and its path within the dataset.
        self._client = client
        self._graph = graph
        self._keys = keys
        self._unused = unused

    @classmethod
    def of_collection(cls, collection: object, client: object, unused: Unused) -> Self:
        try:
            return cls(client, *graph_of(collection), unused=unused)
        except Exception as error:
            raise task_failed(error) from error

    @classmethod
    def of_parts(cls, parts: Sequence[Sequence[bytes]], client: object) -> Self:
        folder = os.fsencode(Path.cwd())  # A worker may have another.
        files = [
            (path if path.startswith(b"/") else folder + b"/" + path, relative)
            for path, relative in parts
        ]
        return cls(client, {}, [], files)

    @classmethod
    def of_paths(cls, paths: Sequence[Any], client: object) -> Self:
        if not paths or not all(isinstance(path, str | os.PathLike) for path in paths):
            raise TypeError("a list must hold the paths of a dataset's parts, and at least one")
        files = [Path(os.path.normpath(Path(path).absolute())) for path in paths]
        if len(set(files)) < len(files):
            raise mistake("a part is listed twice")
        root = Path(os.path.commonpath([file.parent for file in files]))
        while "=" in root.name:  # It holds a partition's value, though all the parts share that.
            root = root.parent
        parts = [(os.fsencode(file), os.fsencode(file.relative_to(root))) for file in files]
        return cls.of_parts(parts, client)

    def __len__(self) -> int:
        return len(self.files or self._keys)

    def ask(self, requests: list[Message]) -> Iterator[Message]:
        if self._client is None and self.files:
            return (_serve(request, self._unused) for request in requests if request)
        tasks = self._reads(requests)
        return self._results(self._graph | tasks, list(tasks))

    def buckets_with(self, new: Self) -> int:
        if self._client is None or new._client is not self._client:
            return 0
        # Enough to use every thread, and that a bucket holds the hashes of about eight partitions.
        partitions = max(len(self), len(new))
        threads: int = sum(self._client.nthreads().values())
        return max(min(partitions, threads), -(-partitions // 8))

    def shuffle(
        self, new: Self, of_old: list[Message], of_new: list[Message], buckets: int, keyed: bool
    ) -> Iterator[Message]:
        sides = self._reads(of_old), new._reads(of_new)
        reads = sides[0] | sides[1]
        head, deal, sift = map(_task_name, ("digest", "deal", "sift"))
        places = {read: place for place, read in enumerate(reads)}
        wanted: Graph = {(head, place): (_without_buckets, read) for read, place in places.items()}
        pieces: Graph = {}
        for bucket in range(buckets):
            take = partial(_bucket, bucket)
            pieces |= {(deal, place, bucket): (take, read) for read, place in places.items()}
            gathered = ([(deal, places[read], bucket) for read in side] for side in sides)
            wanted[sift, bucket] = (partial(_sift, keyed), *gathered)
        return self._results(self._graph | new._graph | reads | pieces | wanted, list(wanted))

    def _reads(self, requests: list[Message]) -> Graph:
        name = _task_name("read")
        return {
            (name, index): (partial(_serve, request, self._unused), *self._keys[index : index + 1])
            for index, request in enumerate(requests)
            if request
        }

    def _results(self, graph: Graph, keys: list[Hashable]) -> Iterator[Message]:
        try:
            yield from (_here if self._client is None else self._on_cluster)(graph, keys)
        except PipeWhyError:
            raise
        except Exception as error:
            raise task_failed(error) from error

    def _on_cluster(self, graph: Graph, keys: list[Hashable]) -> Iterator[Message]:
        futures = self._client.get(culled(graph, keys), keys, sync=False) if keys else []
        try:
            for future in futures:
                yield future.result()
                future.release()
        finally:
            for future in futures:
                future.release()


def _here(graph: Graph, keys: list[Hashable]) -> Iterator[Message]:
    """A few at a time, since their replies are all in memory together."""
    import dask.base
    import dask.threaded

    get = dask.base.get_scheduler() or dask.threaded.get
    step = 2 * len(os.sched_getaffinity(0))
    for first in range(0, len(keys), step):
        some = keys[first : first + step]
        yield from get(culled(graph, some), some)
