"""Makes a member of a queue sharing group queue for the journal, as it does among busy members."""

import contextlib
import threading

from harness import PATIENCE, wait_until

JOURNAL_LOCK = (
    "from pg_locks where classid = 'identity'::regclass and locktype = 'advisory' and objid = 0"
)
HOLD = f"""do $$ begin
    perform pg_advisory_xact_lock(lock_key(0));
    while not exists (select {JOURNAL_LOCK} and not granted)
        and clock_timestamp() < now() + interval '{PATIENCE} s' loop
        perform pg_sleep(0.002);
    end loop;
end $$"""


@contextlib.contextmanager
def journal_crowded(group):
    """Holds the journal's lock until somebody waits for it."""
    holder = threading.Thread(target=group.sql, args=[HOLD])
    holder.start()
    wait_until(lambda: group.sql(f"select pid {JOURNAL_LOCK}"), "the journal's lock")
    yield
    holder.join()
