"""Search across a library, and its catalogue. The store is derived from the desk, and can be rebuilt."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from earmark.desk.books import Books
    from earmark.search.service import Search

STORE = Path("search", "store.sqlite")


@contextmanager
def open_search(desk: "Books", *, following: bool = False) -> Iterator["Search"]:
    """With `following`, a thread keeps the store up to date meanwhile, and no query waits for a backlog."""
    from earmark.search.service import Search
    from earmark.search.store import Store

    with closing(Store(desk.folder / STORE)) as store:
        search = Search(desk, store)
        with search.following() if following else nullcontext():
            yield search


def forget(folder: Path, key: str, before: int) -> None:
    """Erase a recording's revisions below `before` from the search store in this folder, if there is one."""
    if (folder / STORE).exists():
        from earmark.search.store import Store, UnreadableStoreError

        with closing(Store(folder / STORE)) as store:
            try:
                store.forget(key, before)
            except UnreadableStoreError:
                store.clear()
