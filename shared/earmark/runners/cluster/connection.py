"""The desk of a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from earmark.desk.verbs import Desk
from earmark.files import digest
from earmark.runners.cluster import streams
from earmark.runners.cluster.link import Link, linked
from earmark.runners.cluster.parts import BucketLedger, StreamEvents, StreamQueue
from earmark.runners.cluster.settings import ClusterSettings, cluster_settings
from earmark.runners.local.library import LibrarySettings
from earmark.stores.bucket import BucketStore


@dataclass(frozen=True)
class ClusterDesk(Desk):
    queue: StreamQueue
    store: BucketStore
    link: Link


@contextmanager
def cluster_desk(settings: ClusterSettings | None = None) -> Iterator[ClusterDesk]:
    """The streams and the bucket are made if they are missing."""
    settings = settings or cluster_settings()
    with linked(settings) as link:
        link.call(partial(streams.prepare, link.jetstream))
        store = settings.store()
        store.prepare()
        # Positions in the event stream mean nothing in another cluster, or in this one made anew.
        made = link.call(partial(link.jetstream.stream_info, streams.EVENTS)).created
        folder = LibrarySettings().home.expanduser() / "clusters" / digest(f"{made}")
        yield ClusterDesk(BucketLedger(link), StreamQueue(link), StreamEvents(link), store, folder, link)
