"""The fold from events to judged runs. It takes events as they come, and uses no disk, network, clock or model."""

from watchbill.engine.fold import Fold, Setup

__all__ = ["Fold", "Setup"]
