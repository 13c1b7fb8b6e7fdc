"""The version of tensorhunt. It stands here so that a checkout that is not installed knows it."""

VERSION = "0.1.0"
