"""Themes."""

from __future__ import annotations

from ..themes import Theme

PASS_THEMES: tuple[Theme, ...] = ()
