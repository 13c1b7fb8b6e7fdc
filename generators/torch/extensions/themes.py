"""Themes."""

from __future__ import annotations

from ..themes import Theme

EXTENSION_THEMES: tuple[Theme, ...] = ()
