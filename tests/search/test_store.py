import random
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, timedelta

import apsw
import pytest

import earmark
from commands import Command
from earmark.desk.states import now
from earmark.records.index import key_of
from earmark.search import STORE, forget, open_search, updating
from earmark.search.records import Query
from earmark.search.store import UnreadableStoreError
from earmark.search.terms import spoken


@pytest.fixture
def index(desk, tmp_path):
    def index(name, text, settings=None, **options):
        (file := tmp_path / f"{name}.txt").write_text(text)
        given = {"only": ["transcript"], "settings": {"language": "en", **(settings or {})}}
        (outcome,) = earmark.index(file, out=tmp_path / "out", home=desk.folder, id=name, **given, **options)
        assert not outcome.error

    return index


@pytest.fixture
def search(desk):
    with open_search(desk) as search:
        yield search


def texts(search, text):
    return sorted(hit.text for hit in search.find(Query(text=text)).hits)


def on_disk(desk):
    return b"".join(file.read_bytes() for file in (desk.folder / STORE).parent.iterdir())


def test_forgetting_leaves_no_byte_however_rows_have_moved(bench, desk):
    chance, numbers = random.Random(0), list(range(150))
    for n in numbers:
        lines = [f"said{n}x " * chance.randint(1, 30) + "common" for _ in range(chance.randint(1, 20))]
        bench.add(f"name{n}x", lines, [f"who{n}x"] * len(lines), metadata={"a": f"meta{n}x"})
    chance.shuffle(numbers)
    for n in numbers[:100]:
        traces = [f"{kind}{n}x".encode() for kind in ("said", "name", "who", "meta")]
        assert traces[0] in on_disk(desk)
        forget(desk.folder, key_of(f"name{n}x"), 2)
        assert not any(map(on_disk(desk).__contains__, traces))
        with bench.store.reading() as session:
            assert session.matching(spoken(f"said{n}x").hex(), None, 1) == []
    assert all(bench.hits(f"said{n}x") for n in numbers[100:])


def test_the_index_keeps_no_hash_of_a_forgotten_word(bench, desk):
    bench.add("a", ["Keep this."])
    bench.add("b", ["Marzipan."])
    tail = spoken("marzipan").hex()[3:].encode()  # The index shares prefixes between terms.
    assert tail in on_disk(desk)
    forget(desk.folder, key_of("b"), 2)
    assert tail not in on_disk(desk)


def test_deletions_at_the_same_time_all_succeed(bench, desk):
    names = [f"gone{n}" for n in range(40)]
    for name in names:
        bench.add(name, ["Some words here."] * 20)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: (forget(desk.folder, key_of(name), 2), bench.hits("words")), names))
    assert b"gone" not in on_disk(desk)


def test_forgetting_spares_the_new_revision(bench, desk):
    bench.add("a", ["New words."], revision=2)
    forget(desk.folder, key_of("a"), 2)
    assert bench.marked("words") == ["New [words]."]


def test_reindexing_redaction_and_deletion_erase_at_once(index, desk, search):
    index("a", "Call about marzipan.")
    assert texts(search, "call") == ["Call about marzipan."]
    index("a", "Call me at nougat@example.org today.")
    assert b"marzipan" not in on_disk(desk)
    assert texts(search, "nougat")
    index("a", "Call me at nougat@example.org today.", {"redact": True})
    assert b"nougat" not in on_disk(desk)
    assert texts(search, "today")
    assert not texts(search, "nougat")
    desk.delete("a")
    assert b"today" not in on_disk(desk)
    assert search.catalogue().total == 0


def test_a_recording_deleted_while_it_is_taken_in_is_never_written(index, desk, search, monkeypatch):
    index("a", "Call about marzipan.")
    make = updating.document_of
    monkeypatch.setattr(updating, "document_of", lambda *given: [make(*given), desk.delete("a")][0])
    next(search.updates())
    assert b"marzipan" not in on_disk(desk)


def test_a_recording_with_lost_files_holds_up_no_other(index, desk, search, caplog):
    index("a", "One ferry.")
    index("b", "Two ferries.")
    shutil.rmtree(desk.folder / "recordings" / key_of("a"))
    assert texts(search, "ferry") == ["Two ferries."]
    assert "left out of search" in caplog.text


def test_the_date_is_the_callers_or_else_that_of_the_first_job(index, desk, search):
    index("a", "One.", metadata={"date": "1987-05-02T10:00"})
    index("b", "Two.", metadata={"date": "spring"})
    first = now() - timedelta(days=40)
    desk.update(f"{key_of('b')}-1", lambda state: state.changed(submitted_at=first))
    index("b", "Two again.")
    assert [entry.date for entry in search.catalogue().entries] == [first.date(), date(1987, 5, 2)]


@pytest.mark.parametrize("fault", ["garbage", "newer"])
def test_an_unreadable_store_is_named_and_rebuilt_and_stops_no_deletion(index, desk, fault):
    def spoil():
        if fault == "garbage":
            (path := desk.folder / STORE).write_bytes(b"garbage" * 99 + path.read_bytes()[693:])
        else:
            apsw.Connection(str(desk.folder / STORE)).pragma("user_version", 99)

    index("a", "Call about marzipan.")
    with open_search(desk) as search:
        assert texts(search, "call")
    spoil()
    with open_search(desk) as search:
        with pytest.raises(UnreadableStoreError, match="--rebuild"):
            texts(search, "call")
        search.updates(rebuild=True)
        assert texts(search, "call") == ["Call about marzipan."]
    spoil()
    desk.delete("a")
    assert b"marzipan" not in on_disk(desk)


def test_processes_and_threads_share_the_store_through_a_rebuild(index, desk):
    for n in range(8):
        index(f"r{n}", f"Ferry number {n} is late.")
    command = Command(["search"], {"EARMARK_HOME": str(desk.folder)})
    with open_search(desk, following=True) as search, ThreadPoolExecutor(4) as pool:
        others = [pool.submit(command, "ferry", "--json", *more) for more in ([], ["--rebuild"])]
        while not all(other.done() for other in others):
            for found in pool.map(texts, [search] * 2, ["ferry", "late"]):
                assert len(found) == len(set(found))
            time.sleep(0.02)
        assert [other.result().returncode for other in others] == [0, 0]
        assert len(others[1].result().stdout.splitlines()) == len(texts(search, "ferry")) == 8
