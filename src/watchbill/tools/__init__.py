"""What a client's tool means, apart from the file format that carries the call."""

from watchbill.tools.calls import action_of, arguments_of
from watchbill.tools.replies import Reply, reply_of

__all__ = ["Reply", "action_of", "arguments_of", "reply_of"]
