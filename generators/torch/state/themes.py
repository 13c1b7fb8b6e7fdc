"""Themes."""

from __future__ import annotations

from ..themes import Theme

STATE_THEMES: tuple[Theme, ...] = ()
