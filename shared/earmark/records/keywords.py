"""What a recording is about."""

from typing import Literal

from earmark.records.base import Artifact
from earmark.timeline import Record, Span

EntityKind = Literal["person", "place", "organisation"]


class Keyword(Record):
    text: str
    score: float
    """Against the best keyword, which has 1."""
    mentions: list[Span]
    """Each time it is spoken, in any inflection."""
    entity: EntityKind | None = None
    cluster: int
    """A position in the list of clusters."""
    position: tuple[float, float]
    """The first two principal components of its embedding."""


class Cluster(Record):
    name: str


class Entity(Record):
    text: str
    kind: EntityKind
    segments: list[str]
    """The ids of the segments that mention it."""


class Keywords(Artifact):
    keywords: list[Keyword]
    """Best first."""
    clusters: list[Cluster]
    silhouette: float = 0
    """How well the clusters stand apart, from -1 to 1."""
    entities: list[Entity] = []
    by_topic: list[list[str]]
    """The best phrases of each top-level topic."""
    by_subtopic: list[list[list[str]]] = []
    """The same for each subtopic of each topic."""

    def index_parts(self) -> dict[str, object]:
        return {"keywords": self.keywords, "keyword_clusters": self.clusters, "entities": self.entities}
