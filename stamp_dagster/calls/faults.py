"""Words for a failed call, whatever kind of judge made it."""

from stamp_dagster.calls.exchange import RawReply
from stamp_dagster.calls.http.faults import error_message
from stamp_dagster.core.errors import quote

_MOST_CHARS_SHOWN = 400


def describe_fault(reply: RawReply, *, public: bool) -> str:
    """A failed call, for a person's eyes alone: it is never stored. It quotes a reply only about a public draw."""
    if reply.failure:
        return "no connection" if reply.failure == "not_sent" else "no reply in time"
    if reply.detail and public:
        return reply.detail
    what = f"HTTP {reply.status}" if reply.status else "an error"
    if not public:
        return f"{what} (its message is not shown, since it may quote held-out text)"
    return f"{what}, {quote(' '.join(error_message(reply).split()), _MOST_CHARS_SHOWN)}"
